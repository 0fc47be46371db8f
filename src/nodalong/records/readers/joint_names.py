"""Which of our joints a rig's names stand for: Kinect, Mixamo, CMU, SMPL, OpenPose and others."""

import re
from collections.abc import Sequence

from nodalong.core.skeleton import Joint
from nodalong.files.tables import column_key

# Joints choose in this order, each taking its first name that is still free. So "hand" is the wrist
# in a rig that has no "wrist", and "shoulder" gives way to "upperarm" where it is the collarbone.
_TRUNK = {
    Joint.SpineBase: "spinebase hips hip pelvis hipcenter midhip root waist",
    Joint.SpineShoulder: "spineshoulder shouldercenter",
    Joint.Neck: "neck neck1 neck01 upperneck lowerneck thorax",
    Joint.SpineMid: "spinemid spine1 spine02 spinechest upperback chest spine torso abdomen ab",
    Joint.Head: "head nose",
}
_LIMBS = {
    "Shoulder": "humerus upperarm uparm arm shldr shoulder",
    "Elbow": "elbow radius forearm lowerarm lowarm",
    "Wrist": "wrist hand",
    "Hand": "hand",
    "HandTip": "handtip fingers",
    "Thumb": "thumb",
    "Hip": "femur upperleg upleg thigh hip",
    "Knee": "knee tibia lowerleg lowleg shin calf leg",
    "Ankle": "ankle foot",
    "Foot": "foot toebase toes toe ball footindex bigtoe ankleend footend",
}
_RIG_PREFIX = re.compile(r"^(?:.*:|mixamorig\d*|bip0*1|character\d+_|jointtype)", re.IGNORECASE)


def joints_named(names: Sequence[str]) -> dict[Joint, int]:
    """For each joint that is among `names`, its index there."""
    free = {column_key(_RIG_PREFIX.sub("", name.strip())): n for n, name in enumerate(names)}
    found = {}
    for joint, spellings in _spellings().items():
        if name := next((name for name in spellings if name in free), None):
            found[joint] = free.pop(name)
    return found


def _spellings() -> dict[Joint, list[str]]:
    spellings = {joint: names.split() for joint, names in _TRUNK.items()}
    for limb, names in _LIMBS.items():
        for side in ("Left", "Right"):
            marks = (side.lower(), side[0].lower())
            spellings[Joint[limb + side]] = [
                spelling
                for name in names.split()
                for mark in marks
                for spelling in (name + mark, mark + name, name.replace("end", f"{mark}end"))
                if spelling != name
            ]
    return spellings
