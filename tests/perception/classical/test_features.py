import cv2
import numpy as np
import pytest
from scipy.fft import dctn
from sklearn.svm import LinearSVC

from nodalong.learning.fitting.svm import separating_planes
from nodalong.perception.classical.appearance import canonical_appearance, lowest_frequencies
from nodalong.perception.classical.clm import shipped_clm
from nodalong.perception.classical.gabor import lgbp, log_gabor_moments, uniform_patterns
from nodalong.perception.classical.icv import distances
from nodalong.perception.classical.shapes import LOWER_FACE, UPPER_FACE, Similarity
from nodalong.perception.classical.skin import skin_box

BASE = shipped_clm().base


def test_the_halves_have_the_papers_counts():
    assert (len(UPPER_FACE), len(LOWER_FACE)) == (37, 31)
    assert BASE[UPPER_FACE].imag.mean() < 0 < BASE[LOWER_FACE].imag.mean()


def test_distances_ignore_the_heads_motion():
    smiling = BASE.copy()
    smiling[[48, 54]] -= 0.05j
    expected = np.zeros(68)
    expected[[48, 54]] = 0.05
    moved = Similarity(90 + 30j, 200 + 100j).to_image(smiling)
    assert distances(moved, BASE) == pytest.approx(expected, abs=1e-9)


def test_appearance_is_the_same_wherever_the_face_is():
    texture = cv2.GaussianBlur(np.random.default_rng(0).random((300, 300)), (0, 0), 5)
    image = cv2.normalize(texture, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    points = Similarity(170 + 20j, 150 + 140j).to_image(BASE)
    upright = canonical_appearance(image, points)
    turned = canonical_appearance(np.rot90(image // 2).copy(), 300j - 1j * points)
    assert np.count_nonzero(upright) == pytest.approx(27_000, rel=0.01)
    assert abs(upright - turned).max() < 0.15


def test_the_500_coefficients_are_scipys_lowest():
    view = np.random.default_rng(0).random((150, 170))
    cells = sorted(np.ndindex(40, 40), key=sum)[:500]
    expected = dctn(view, norm="ortho")[tuple(np.transpose(cells))]
    assert lowest_frequencies(view) == pytest.approx(expected, abs=1e-4)


def test_58_patterns_are_uniform_and_the_rest_share_a_bin():
    rings = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
    squares = np.insert(rings.astype(float), 4, 0.5, axis=1).reshape(-1, 3, 3)
    assert np.bincount(uniform_patterns(squares).ravel()).tolist() == [1] * 58 + [198]


def test_gabor_patterns_ignore_brightness_and_contrast():
    view = np.random.default_rng(0).integers(0, 100, (64, 64))
    assert (lgbp(view) == lgbp(2 * view + 40)).mean() > 0.999
    assert (lgbp(view) == lgbp(view.T)).mean() < 0.5


def test_stripes_excite_the_log_gabor_filter_of_their_wavelength_and_direction():
    stripes = np.tile(np.sin(2 * np.pi * np.arange(48) / 12), (48, 1))
    for view, orientation in ((stripes, 0), (stripes.T, 3)):
        energy, amplitude = log_gabor_moments(view, 1).reshape(2, 4, 6)
        assert np.unravel_index(energy.argmax(), energy.shape) == (2, orientation)
        assert amplitude.max() == pytest.approx(0.5, abs=0.01)


def test_the_skin_crop_finds_the_largest_patch_and_nothing_in_grey():
    color = np.full((96, 96, 3), (40, 90, 250), np.uint8)
    cv2.ellipse(color, (50, 45), (22, 30), 0, 0, 360, (205, 150, 125), -1)
    color[35:42, 38:62] = 0
    color[85:95, 2:12] = (205, 150, 125)
    assert skin_box(color) == pytest.approx((28, 15, 45, 61), abs=4)
    assert skin_box(color[..., [1, 1, 1]]) is None


def test_the_linear_svm_agrees_with_liblinear():
    rng = np.random.default_rng(0)
    inside = np.arange(200) < 50
    features = (rng.normal(size=(200, 5)) + np.outer(inside, [2, 1, 0, 0, -1])).astype(np.float32)
    peer = LinearSVC(C=0.1, class_weight="balanced", intercept_scaling=100).fit(features, inside)
    weights, bias = separating_planes(features, inside[:, None], 0.1)
    assert weights == pytest.approx(peer.coef_, abs=0.02)
    assert bias == pytest.approx(peer.intercept_, abs=0.02)
