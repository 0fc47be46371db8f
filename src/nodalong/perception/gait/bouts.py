"""Finding the stretches of a recording in which the person walks, in the walker's own axes."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

import numpy as np

from nodalong.core.skeleton import Joint, Motion
from nodalong.core.value import Array


class BoutPart(IntEnum):
    """The joints that every skeleton has, left before right, then two that it may lack."""

    HIP_L = 0
    HIP_R = 1
    KNEE_L = 2
    KNEE_R = 3
    ANKLE_L = 4
    ANKLE_R = 5
    SHOULDER_L = 6
    SHOULDER_R = 7
    ELBOW_L = 8
    ELBOW_R = 9
    WRIST_L = 10
    WRIST_R = 11
    NECK = 12
    HEAD = 13


HIPS, KNEES, ANKLES, SHOULDERS, ELBOWS, WRISTS = (slice(i, i + 2) for i in range(0, 12, 2))
_JOINTS = [
    Joint[name + side]
    for name in ("Hip", "Knee", "Ankle", "Shoulder", "Elbow", "Wrist")
    for side in ("Left", "Right")
] + [Joint.Neck, Joint.Head]
_STAND_INS = {
    BoutPart.ANKLE_L: Joint.FootLeft,
    BoutPart.ANKLE_R: Joint.FootRight,
    BoutPart.WRIST_L: Joint.HandLeft,
    BoutPart.WRIST_R: Joint.HandRight,
    BoutPart.NECK: Joint.SpineShoulder,
}
# The part that each one hangs from. A part too far from it, or too near, is a tracking error.
_ANCHORS = [6, 7, 0, 1, 2, 3, 1, 0, 6, 7, 8, 9, 0, 0]

# These limits are guesses, wide enough for every walk in the public sets that the docs list.
MAX_STRETCH = 1.6  # Of a bone, against its median length.
MAX_GAP = 0.8  # Seconds without legs that end a pass.
MAX_TURN = 1.0  # Radians a second. Faster is a turn, not a walk.
MIN_OPENING = 0.05  # Leg lengths between the ankles, fore and aft, that count as a step.
MAX_STEP_TIME = 1.8
MAX_CUT_STRIDE = 2.6
MIN_BOUT = 0.55  # Seconds, which is the quickest stride.
MAX_BOUT = 5.0  # Longer walks are cut up, because cadence drifts.
MIN_FRAMES = 7
HEADING_WINDOW = 1.2  # Seconds: about a stride, which averages the trunk's twist away.


@dataclass(frozen=True, eq=False)
class Bout:
    """A few steady steps. `parts` is (frames, 14, 3), in leg lengths from the middle of the hips.

    The axes are forward, left and up, where up is the mean direction of the legs.
    `speed` is the hips' travel in leg lengths a second, which is nought on a treadmill.
    `cut_to_length` marks a whole recording with no travel, as data sets of single strides hold.
    """

    times: Array
    parts: Array
    speed: float = 0.0
    cut_to_length: bool = False


def find_bouts(motion: Motion) -> list[Bout]:
    """Stretches of stepping, without gaps, turns and standing. Travel is not needed."""
    with np.errstate(all="ignore"):
        times, parts, hips = _cleaned(motion)
        if len(times) < MIN_FRAMES:
            return []
        travels = length(hips[-1] - hips[0]) > 0.3
        up = _unit(-parts[:, ANKLES].sum((0, 1)))
        # One passing of the ankles is a shift of stance, unless a stride is all that there is.
        least = 1 if times[-1] - times[0] < MAX_CUT_STRIDE else 2
        bouts = []
        for seen in _runs(np.diff(times) <= MAX_GAP):
            upright, turning = _facing_forward(times[seen], parts[seen], up)
            for straight in _runs(~turning[1:]):
                clock, body = times[seen][straight], upright[straight]
                for span in _stepping(clock, body, least):
                    whole = not travels and len(clock[span]) == len(times)
                    speed = _speed(clock[span], hips[seen][straight][span])
                    bouts.append(Bout(clock[span], _levelled(body[span]), speed, whole))
    return bouts


def length(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors)))


def median(values: Array) -> Array:
    """The median down each column, leaving NaN out. It is many times faster than `nanmedian`."""
    middle = np.isfinite(values).sum(0) // 2
    return np.asarray(np.sort(values, axis=0)[middle, np.arange(values.shape[1])])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / length(vectors)[..., None])


def _cleaned(motion: Motion) -> tuple[Array, Array, Array]:
    """The frames with sound legs and trunk, centred and scaled, and where the hips were."""
    parts = motion.joints[:, _JOINTS].astype(float)
    if len(parts) < MIN_FRAMES:
        return motion.times[:0], parts, parts[:, 0]
    absent = np.isnan(parts[..., 0]).all(0)
    for part, joint in _STAND_INS.items():
        if absent[part]:
            parts[:, part] = motion.joints[:, joint]
    bones = length(parts - parts[:, _ANCHORS])
    bones[~np.isfinite(bones) | (bones == 0)] = np.nan
    usual = median(bones)
    parts[~(np.abs(np.log(bones / usual)) < np.log(MAX_STRETCH))] = np.nan
    sound = np.isfinite(parts[:, : BoutPart.ELBOW_L, 0].sum(1) + motion.times)
    parts = parts[sound] / (usual[BoutPart.KNEE_L : BoutPart.SHOULDER_L].sum() / 2)
    hips = parts[:, HIPS].mean(1, keepdims=True)
    return motion.times[sound], parts - hips, hips[:, 0]


def _speed(times: Array, hips: Array) -> float:
    """The slope of the straight line that fits best."""
    clock = times - times.mean()
    return float(length(clock @ (hips - hips[0])) / (clock @ clock))


def _runs(joined: Array) -> list[slice]:
    """Long enough runs of frames, given whether each frame joins the one before it."""
    edges = [0, *(np.flatnonzero(~joined) + 1).tolist(), len(joined) + 1]
    return [slice(a, b) for a, b in pairwise(edges) if b - a >= MIN_FRAMES]


def _facing_forward(times: Array, parts: Array, up: Array) -> tuple[Array, Array]:
    """The parts with the heading taken out, and the frames in which the heading swings round."""
    across = (
        parts[:, [BoutPart.HIP_L, BoutPart.SHOULDER_L]]
        - parts[:, [BoutPart.HIP_R, BoutPart.SHOULDER_R]]
    )
    sums = np.concatenate([np.zeros((1, 3)), across.sum(1).cumsum(0)])
    start = np.maximum(np.minimum(times - HEADING_WINDOW / 2, times[-1] - HEADING_WINDOW), times[0])
    first, last = np.searchsorted(times, [start, start + HEADING_WINDOW + 1e-6])
    left = sums[last] - sums[first]
    left = _unit(left - np.outer(left @ up, up))
    forward = left @ np.array([[0, -up[2], up[1]], [up[2], 0, -up[0]], [-up[1], up[0], 0]])
    axes = np.stack([forward, left, np.broadcast_to(up, left.shape)], axis=-1)
    swing = length(left[last - 1] - left[first])
    return parts @ axes, ~(swing < MAX_TURN * HEADING_WINDOW)


def _stepping(times: Array, parts: Array, least_passings: int) -> list[slice]:
    """Spans in which the ankles keep passing each other, from feet together to feet together."""
    opening = parts[:, BoutPart.ANKLE_L, 0] - parts[:, BoutPart.ANKLE_R, 0]
    apart = np.flatnonzero(np.abs(opening) > MIN_OPENING)
    swaps = np.flatnonzero(np.diff(opening[apart] > 0))
    passings = (times[apart[swaps]] + times[apart[swaps + 1]]) / 2
    spans = []
    for run in np.split(passings, np.flatnonzero(np.diff(passings) > MAX_STEP_TIME) + 1):
        if len(run) < least_passings:
            continue
        step = (run[-1] - run[0]) / (len(run) - 1) if len(run) > 1 else MAX_STEP_TIME
        # A recording that starts or ends in mid-walk has no standing to trim.
        start = times[0] if run[0] - times[0] < 1.5 * step else run[0] - step
        end = times[-1] if times[-1] - run[-1] < 1.5 * step else run[-1] + step
        if end - start >= MIN_BOUT:
            cuts = np.linspace(start, end + 1e-6, int((end - start) / max(MAX_BOUT, 4 * step)) + 2)
            edges = np.searchsorted(times, cuts).tolist()
            spans += [slice(a, b) for a, b in pairwise(edges)]
    return [span for span in spans if span.stop - span.start >= MIN_FRAMES]


def _levelled(parts: Array) -> Array:
    """Stand the legs upright, and undo a mirrored skeleton, whose knees would bend backwards."""
    ankles = parts[:, ANKLES].mean((0, 1))
    sin, cos = _unit(np.array([ankles[0], -ankles[2]]))
    parts = parts @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    thighs, shanks = parts[:, KNEES] - parts[:, HIPS], parts[:, ANKLES] - parts[:, KNEES]
    if (thighs[..., 2] * shanks[..., 0] - thighs[..., 0] * shanks[..., 2]).sum() < 0:
        parts[..., 0] *= -1
    return np.asarray(parts)
