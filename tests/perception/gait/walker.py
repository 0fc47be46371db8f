"""A stick figure whose angles are known sine waves."""

import numpy as np

from nodalong.core.skeleton import Joint, Motion
from nodalong.files.tables import write_table

STYLES = {
    "neutral": {},
    "sad": {"period": 1.55, "legs": 0.26, "arms": 0.08, "head": 0.35},
    "angry": {"period": 0.9, "legs": 0.42, "arms": 0.45},
}


def walk(
    seconds=3.0,
    period=1.2,
    legs=0.32,
    arms=0.22,
    head=0.0,
    speed=1.2,
    rate=30,
    knees=0.35,
    elbows=0.45,
):
    times = np.arange(round(seconds * rate)) / rate
    joints = np.full((len(times), len(Joint), 3), np.nan)
    joints[:, Joint.SpineBase] = np.outer(times, (speed, 0, 0)) + np.array([0, 0, 0.9])

    def hang(joint, parent, length, angle):
        step = np.stack([np.sin(angle), 0 * angle, -np.cos(angle)], axis=-1)
        joints[:, Joint[joint]] = joints[:, Joint[parent]] + length * step

    hang("Neck", "SpineBase", 0.6, np.pi)
    hang("Head", "Neck", 0.15, np.pi - head)
    for side, sign in (("Left", 1), ("Right", -1)):
        wave = sign * np.cos(2 * np.pi * times / period)
        knee = knees - 0.35 * sign * np.sin(2 * np.pi * times / period)
        for name, out, up in (("Hip", 0.085, 0.0), ("Shoulder", 0.2, 0.56)):
            joints[:, Joint[name + side]] = joints[:, 0] + (0, sign * out, up)
        hang("Knee" + side, "Hip" + side, 0.43, 0.15 + legs * wave)
        hang("Ankle" + side, "Knee" + side, 0.42, 0.15 + legs * wave - knee)
        hang("Elbow" + side, "Shoulder" + side, 0.3, -arms * wave)
        hang("Wrist" + side, "Elbow" + side, 0.26, elbows - 1.5 * arms * wave)
    return Motion(times, joints)


def one_after_another(*motions):
    joints = np.concatenate([motion.joints for motion in motions])
    return Motion(np.arange(len(joints)) / 30, joints)


def held(motion, frame, seconds):
    count = round(seconds * 30)
    return Motion(np.arange(count) / 30, np.repeat(motion.joints[[frame]], count, axis=0))


def save(path, motion):
    columns = ["time_s", *(f"{joint.name}_{axis}" for joint in Joint for axis in "XYZ")]
    rows = np.column_stack([motion.times, motion.joints.reshape(len(motion.times), -1)])
    write_table(path, columns, rows.round(4).tolist())
