"""The references of `views`, against closed forms, scipy and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import RBFInterpolator
from scipy.optimize import least_squares
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from grader.problems import views as public
from grader.reference import views as reference


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def scipy_network(X, Y, sigma, lam):
    return RBFInterpolator(X, Y, smoothing=len(X) * lam, kernel="gaussian", epsilon=1 / (sigma * 2**0.5), degree=0)


def test_a_morph_three_quarters_of_the_way():
    responses = reference.population(np.array([[1.0, 3]]), np.array([[0.0], [4]]), np.array([[3.0], [1]]), 2)
    assert_allclose(responses, [[1, np.exp(-0.5)]])


def test_the_read_out_is_scikit_learns_ridge(rng):
    R, y, R_new, lam = public.recordings(rng, 4).values()
    assert_allclose(reference.read_out(R, y, R_new, lam), Ridge(len(y) * lam).fit(R, y).predict(R_new))


@pytest.mark.parametrize(("angle", "seen"), [(0, [1, 2, 4, 5]), (np.pi / 2, [3, 2, 6, 5]), (np.pi, [-1, 2, -4, 5])])
def test_views_from_three_sides(angle, seen):
    assert_allclose(reference.view(np.array([[1.0, 2, 3], [4, 5, 6]]), angle), seen)


def test_recognition_agrees_with_scipys_network(rng):
    views, identities, angles, new, sigma, lam, who, _ = public.gallery(rng, 2).values()
    cosines, sines = scipy_network(views, np.column_stack([np.cos(angles), np.sin(angles)]), sigma, lam)(new).T
    objects, found = reference.recognise(views, identities, angles, new, sigma, lam)
    assert_array_equal(objects, who)
    assert_allclose(found, np.arctan2(sines, cosines))


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_far_view_does_not_go_to_the_object_with_the_most_views(rng, size):
    views, identities, angles, new, sigma, lam, *_ = public.lopsided_gallery(rng, size).values()
    assert reference.recognise(views, identities, angles, new, sigma, lam)[0][-1] != np.bincount(identities).argmax()


def test_the_third_collection_has_close_variances(rng):
    first, second = np.sum(reference.morphable_model(**public.collection(rng, 3))[1] ** 2, axis=(1, 2))
    assert 0.96 < second / first < 0.98


def test_the_third_storyboard_repeats_a_frame(rng):
    frames = public.storyboard(rng, 3)["frames"]
    assert len(set(frames)) < len(frames)


def test_synthesis_agrees_with_scipys_network(rng):
    angles, views, new, sigma, lam = public.turntable(rng, 2).values()
    stored, asked = (np.column_stack([np.cos(each), np.sin(each)]) for each in (angles, new))
    assert_allclose(
        reference.synthesize(angles, views, new, sigma, lam), scipy_network(stored, views, sigma, lam)(asked)
    )


def test_the_modes_are_scikit_learns_components_to_scale(rng):
    shapes = rng.normal(size=(10, 4, 3))
    pca, (mean, modes) = PCA(3).fit(shapes.reshape(10, 12)), reference.morphable_model(shapes, 3)
    assert_allclose(mean.ravel(), pca.mean_)
    overlaps = np.abs(modes.reshape(3, 12) @ pca.components_.T)
    assert_allclose(overlaps, np.diag(np.sqrt(0.9 * pca.explained_variance_)), atol=1e-12)


def test_the_fit_maximises_the_posterior(rng):
    mean, modes, image, angle, noise = public.photograph(rng, 2).values()

    def residuals(c):
        return np.append((reference.view(mean + np.tensordot(c, modes, 1), angle) - image) / noise, c)

    best = least_squares(residuals, np.zeros(len(modes))).x
    assert_allclose(reference.fit_view(mean, modes, image, angle, noise), best, atol=1e-5)


def test_a_point_that_rises_as_it_turns_traces_a_helix():
    frames, keys = np.linspace(-1, 5, 13), np.array([[0, 0], [4, 8.0]])
    t = np.clip(frames, 0, 4)
    drawn = reference.animate(np.array([[1.0, 0, 0]]), np.array([[[0, 1.0, 0]]]), np.array([0, 4]), keys, frames)
    assert_allclose(drawn, np.column_stack([np.cos(2 * t), t]))


def test_the_second_storyboard_has_a_frame_at_every_key(rng):
    case = public.storyboard(rng, 2)
    assert set(case["times"]) < set(case["frames"])


def test_the_cases_have_results_of_a_single_row(rng):
    assert len(reference.population(**public.morph_space(rng, 3))) == 1
    assert len(reference.read_out(**public.recordings(rng, 2))) == 1
    assert len(reference.synthesize(**public.turntable(rng, 4))) == 1
    assert len(reference.morphable_model(**public.collection(rng, 4))[1]) == 1
    assert len(reference.animate(**public.storyboard(rng, 4))) == 1


def test_the_cases_have_weights_penalties_and_variances_that_are_small_but_far_above_a_customary_guard(rng):
    assert 1e-3 < public.morph_space(rng, 4)["blends"].sum(axis=1).max() < 0.1
    assert public.recordings(rng, 4)["lam"] < 3e-4
    assert public.turntable(rng, 2)["lam"] < 3e-4
    assert 1e-5 < public.collection(rng, 2)["shapes"].var(axis=0).sum() < 1e-3


def test_the_fourth_collection_has_more_shapes_than_a_shape_has_numbers(rng):
    shapes = public.collection(rng, 4)["shapes"]
    assert len(shapes) > shapes[0].size
