"""What the default method measures of a walk. Lengths and amplitudes are logarithms."""

import numpy as np

from nodalong.core.skeleton import Motion
from nodalong.core.value import Array
from nodalong.perception.gait.bouts import BoutPart, length, median
from nodalong.perception.gait.stride import HARMONICS, SIGNALS, Stride, find_strides

# With 39 walkers to learn from, more than these few only add noise between people.
STYLE = ("period", "leg_swing", "arm_swing", "head")
# These say more about the person than about the emotion, until their baseline is taken away.
DETAIL = ("trunk", "neck", "upper_arm", "elbow", "upper_arm_out", "forearm_out", "elbow_swing")
# Proportions tell one kind of skeleton from another, and so where its joints sit.
_BONES = {
    "thigh_length": (BoutPart.HIP_L, BoutPart.KNEE_L),
    "hip_width": (BoutPart.HIP_L, BoutPart.HIP_R),
    "shoulder_width": (BoutPart.SHOULDER_L, BoutPart.SHOULDER_R),
    "trunk_length": (BoutPart.HIP_L, BoutPart.SHOULDER_L),
    "upper_arm_length": (BoutPart.SHOULDER_L, BoutPart.ELBOW_L),
    "forearm_length": (BoutPart.ELBOW_L, BoutPart.WRIST_L),
}
PROPORTIONS = tuple(_BONES)
FEATURES = (*STYLE, *DETAIL, *PROPORTIONS, "jitter")

_BONE_ENDS = np.array(list(_BONES.values())).T
_PAIRS = [name.removesuffix("_l") for name in SIGNALS if name.endswith("_l")]
_FLOOR = 0.05  # Radians added before a logarithm, so that a still arm is not infinitely still.
_RHYTHM_MARGIN = 0.15  # Bouts this much less regular than the best are mistracked.
# One camera sees little of a swing toward it, which would pass for a sad walk.
_LEAST_SWING = -1.4  # The shortest leg swing in E-Gait is -1.34.
_SHORT_SWING = -1.1  # Shorter than any in GIST.
_LEAST_STEP_SHARE = 0.75  # Of the hips' travel. It is about 0.8 on a Kinect, and 0.9 with markers.


def walk_features(motion: Motion | None) -> Array | None:
    """`FEATURES`, with NaN for what the skeleton does not show. None if nobody walks."""
    if not (strides := find_strides(motion)):
        return None
    best = max(stride.rhythm for stride in strides)
    strides = [stride for stride in strides if stride.rhythm > best - _RHYTHM_MARGIN]
    with np.errstate(all="ignore"):
        features = np.array([_features(stride) for stride in strides])
        return _mean(features, np.array([[stride.seconds] for stride in strides]))


def _features(stride: Stride) -> Array:
    paired = stride.series[: 2 * len(_PAIRS)].reshape(len(_PAIRS), 2, -1)
    both = _mean(paired.swapaxes(0, 1), 1.0)  # One arm will do if the other is hidden.
    series = dict(zip(_PAIRS, both, strict=True))
    series |= dict(zip(SIGNALS[2 * len(_PAIRS) :], stride.series[2 * len(_PAIRS) :], strict=True))
    # How far a joint moves in a stride. Higher harmonics, being quicker, count for more.
    reach = dict(zip(_PAIRS, length(both * np.arange(HARMONICS + 1)) + _FLOOR, strict=True))
    arms = [np.hypot(reach[name], reach[f"{name}_out"]) for name in ("upper_arm", "forearm")]
    values = {
        "period": np.log(stride.period),
        "leg_swing": np.log(series["opening"][1] * series["thigh"][1]) / 2,
        "arm_swing": np.log(arms[0] * arms[1]) / 2,
        "elbow_swing": np.log(reach["elbow"]),
        **{name: np.log(reach[name]) for name in ("upper_arm_out", "forearm_out")},
        **{name: series[name][0] for name in ("head", "trunk", "neck", "upper_arm", "elbow")},
    }
    if _is_foreshortened(stride, values["leg_swing"], series["opening"][1]):
        values = dict.fromkeys(values, np.nan) | {"period": values["period"]}
    parts = stride.bout.parts
    bones = median(length(parts[:, _BONE_ENDS[0]] - parts[:, _BONE_ENDS[1]]))
    return np.concatenate(
        [[values[name] for name in (*STYLE, *DETAIL)], np.log([*bones, stride.jitter])]
    )


def _is_foreshortened(stride: Stride, leg_swing: float, step: float) -> bool:
    """Whether the steps are shorter than anyone's, or short and unable to cover the ground."""
    slides = step < _LEAST_STEP_SHARE * stride.bout.speed * stride.period / 2
    return leg_swing < (_SHORT_SWING if slides else _LEAST_SWING)


def _mean(values: Array, weights: Array | float) -> Array:
    """The weighted mean along the first axis, of the values that are finite."""
    seen = np.isfinite(values)
    return np.asarray((np.where(seen, values, 0) * weights).sum(0) / (seen * weights).sum(0))
