"""The references of `vision`, against known values, brute force, scipy and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.signal import correlate2d
from sklearn.cluster import KMeans
from sklearn.svm import SVC

from grader.problems import vision as public
from grader.reference import vision as reference


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_haar_features_of_four_pixels_at_two_sizes():
    image = np.array([[1.0, 2], [4, 8]])
    assert_allclose(reference.haar_features(image, 2).ravel(), [5, 9, 3])
    assert_allclose(reference.haar_features(public.enlarged(image, 3), 6).ravel(), [5, 9, 3])


def test_the_detector_is_scikit_learns_svm(rng):
    patches, labels, size, lam = public.training_patches(rng, 3).values()
    features = [reference.haar_features(patch, size).ravel() for patch in patches]
    model = SVC(kernel="linear", C=1 / (2 * len(labels) * lam), tol=1e-8).fit(features, labels)
    w, b = reference.train_detector(patches, labels, size, lam)
    assert_allclose([*w.ravel(), b], [*model.coef_[0], *model.intercept_], atol=1e-3)


def test_window_scores_are_those_of_each_window_cut_out(rng):
    image, w = rng.random((9, 11)), rng.normal(size=(3, 2, 2))
    cut = [[np.sum(w * reference.haar_features(image[i:, j:][:6, :6], 4)) + 2 for j in range(6)] for i in range(4)]
    assert_allclose(reference.window_scores(image, w, 2, 4), cut)


@pytest.mark.parametrize("scale", [1, 2])
def test_a_trained_detector_finds_a_planted_figure(rng, scale):
    image, corner = public.hidden_figure(rng, scale)
    detector = reference.train_detector(**public.training_patches(rng, 15) | dict(lam=0.03))
    assert reference.detect(image, *detector, 4, [1, 2]) == (*corner, scale)


def test_gabor_has_its_known_value_and_is_then_normalised():
    tuning = 7, np.pi / 4, 2.8, 3.5, 0.3
    raw = reference.raw_gabor(*tuning)
    assert raw[3 + 2, 3 + 1] == pytest.approx(-0.5881675360480061)
    assert_allclose(reference.gabor(*tuning), (raw - raw.mean()) / raw.std() / 7)


def test_s1_agrees_with_scipy_and_is_zero_on_a_black_patch(rng):
    image, F = rng.random((6, 7)), rng.normal(size=(3, 3))
    theirs = np.abs(correlate2d(image, F, "same")) / np.sqrt(correlate2d(image**2, np.ones((3, 3)), "same"))
    assert_allclose(reference.s1(image, [F])[0], theirs)
    assert not reference.s1(0 * image, [F]).any()


def test_c1_has_its_known_value():
    fine = [[1, 5, 2, 0], [3, 0, 1, 4], [0, 2, 7, 1], [6, 1, 0, 2]]
    coarse = [[2, 1, 0, 8], [0, 4, 1, 0], [1, 0, 3, 2], [0, 3, 9, 1]]
    assert reference.c1(np.array([[fine], [coarse]]), 2, 2).tolist() == [[[[5, 8], [6, 9]]]]


def test_templates_are_scikit_learns_centres(rng):
    patches = rng.random((60, 4))
    model = KMeans(3, init=patches[:3], n_init=1, max_iter=2, tol=0).fit(patches)
    assert_allclose(reference.learn_templates(patches, patches[:3], 2), model.cluster_centers_)


def test_one_template_loses_its_patches_and_another_gets_its_first():
    patches, start, _ = public.CHANGING_HANDS.values()
    assert_allclose(reference.learn_templates(patches, start, 1).ravel(), [0, 5, 10, 28, 37])
    assert_allclose(reference.learn_templates(patches, start, 2).ravel(), [0.5, 5, 9.5, 30, 40.5])


def test_the_fifth_scene_has_room_for_one_row_of_windows(rng):
    image, w, b, size, [scale] = public.scene(rng, 5).values()
    assert scale == len(reference.window_scores(image, w, b, size)) == 1


def test_c2_is_the_best_of_all_patches(rng):
    bands, templates = rng.random((2, 3, 4, 5)), rng.random((4, 3, 2, 2))
    patches = [bands[band, :, i : i + 2, j : j + 2] for band, i, j in np.ndindex(2, 3, 4)]
    best = [max(np.exp(-0.7 * np.sum((patch - t) ** 2)) for patch in patches) for t in templates]
    assert_allclose(reference.c2(bands, templates, 0.7), best)


def test_a_step_of_training_follows_the_numerical_gradient(rng):
    images, targets, K, step, _ = public.convolution(rng, 1).values()

    def loss(flat):
        return np.mean(
            (np.tanh([correlate2d(image, flat.reshape(K.shape), "valid") for image in images]) - targets) ** 2
        )

    moved = K - step * approx_fprime(K.ravel(), loss).reshape(K.shape) / 2
    assert_allclose(reference.train_convolution(images, targets, K, step, 1), moved, atol=1e-6)


def test_giving_out_patches_by_absolute_differences_raises_the_total():
    patches, start = public.ON_THE_DIAGONAL.values()
    nearest = np.abs(patches[:, None] - start).sum(axis=2).argmin(axis=1)
    moved = np.array([patches[nearest == k].mean(axis=0) for k in range(2)])
    right, before, wrong = (
        np.sum((patches[:, None] - templates) ** 2, axis=2).min(axis=1).sum()
        for templates in (reference.learn_templates(patches, start, 1), start, moved)
    )
    assert right < before < wrong


def test_the_cases_have_a_single_row_of_patches_and_a_single_filter(rng):
    assert reference.haar_features(**public.textured(rng, 5)).shape[1] == 1
    assert reference.s1(**public.filter_bank(rng, 4)).shape == (1, 4, 8)


def test_bright_images_give_a_gradient_that_a_clip_would_shorten(rng):
    case = public.convolution(rng, 2) | dict(steps=1)
    assert np.linalg.norm(reference.train_convolution(**case) - case["K0"]) > 10 * case["step"]


def test_two_templates_trade_patches_and_then_move_again():
    patches, start, _ = public.TRADING_PATCHES.values()
    rounds = [reference.learn_templates(patches, start, steps) for steps in range(3)]
    assert [np.linalg.norm(patches[:, None] - each, axis=2).argmin(axis=1).sum() for each in rounds] == [2, 2, 3]


def test_the_longest_step_raises_the_loss(rng):
    images, targets, K0, step, _ = public.convolution(rng, 6).values()
    before, after = (
        np.mean((np.tanh([correlate2d(image, K, "valid") for image in images]) - targets) ** 2)
        for K in (K0, reference.train_convolution(images, targets, K0, step, 1))
    )
    assert after > before


def test_the_best_scale_comes_after_a_worse_one():
    assert reference.detect(**public.TWO_PEAKS | dict(scales=[1, 2]))[2] == 1
    assert reference.detect(**public.TWO_PEAKS)[2] == 3


def test_tall_bands_have_a_best_match_in_their_last_row(rng):
    bands, templates, beta = public.complex_maps(rng, 2).values()
    assert bands.shape[2] > bands.shape[3]
    assert reference.c2(bands[:, :, :-1], templates, beta)[0] < reference.c2(bands, templates, beta)[0]


def test_the_best_window_holds_pixels_that_another_scale_drops():
    cropped = public.LAST_WINDOW | dict(image=public.LAST_WINDOW["image"][:9, :12])
    assert reference.detect(**public.LAST_WINDOW) == (6, 10, 2) != reference.detect(**cropped)
