"""Which of our joints a rig's names stand for: Kinect, Mixamo, CMU, SMPL, OpenPose and others."""

import re
from collections import Counter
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
    "Shoulder": "humerus upperarm upperarm01 uparm uarm arm shldrbend shldr shoulder",
    "Elbow": "elbow radius forearm forearmbend farm lowerarm lowerarm01 lowarm",
    "Wrist": "wrist hand",
    "Hand": "hand",
    "HandTip": "handtip fingers",
    "Thumb": "thumb",
    "Hip": "femur upperleg upperleg01 upleg thigh thighbend hip",
    "Knee": "knee tibia lowerleg lowerleg01 lowleg shin calf leg",
    "Ankle": "ankle foot",
    "Foot": "foot toebase toes toe toe0 ball footindex bigtoe ankleend footend",
}
_RIG_PREFIX = re.compile(r"^(?:.*:|mixamorig\d*|bip0*1|character\d+_|jointtype)", re.IGNORECASE)
_MOST_NAMES = 0.75


def joints_named(names: Sequence[str]) -> dict[Joint, int]:
    """For each joint that is among `names`, its index there."""
    bare = [_RIG_PREFIX.sub("", name.strip()) for name in names]
    prefix = _shared_prefix(bare)
    free = {column_key(name.removeprefix(prefix)): n for n, name in enumerate(bare)}
    found = {}
    for joint, spellings in _spellings().items():
        if name := next((name for name in spellings if name in free), None):
            found[joint] = free.pop(name)
    return found


def _shared_prefix(names: Sequence[str]) -> str:
    """Many programs put the actor's or the rig's name before each bone's, as in `Anna_LThigh`."""
    counts = Counter(
        name[: gap.end()] for name in names for gap in re.finditer("[-_. ]", name[:64])
    )
    # No side of the body has so many of the joints.
    least = max(_MOST_NAMES * len(names), 4)
    return max((prefix for prefix, count in counts.items() if count >= least), key=len, default="")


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
