r"""Double descent.

The textbook curve of test error against model size is a U. Carry on past the size at which the model fits its
training data exactly, and the error falls a second time. This set derives that curve for least squares, traces its
peak to the norm of the weights, removes the peak with a penalty, and then finds it again in neural networks.

$X$ has shape $(n, d)$ with one sample in each row, and nothing has an intercept. The *minimum-norm fit* to $X$ and
$y$ is $\hat w = X^+ y$: of all the weights with the least squared error, the shortest. In the linear problems the
truth is $y = \langle w, x\rangle + \text{noise}$, and new points are $x \sim N(0, I)$. The *excess risk* of weights
$\hat w$, their expected squared error on a new point less that of $w$, is then $\|\hat w - w\|^2$.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.linalg import cond, norm, pinv

from grader import Answer, Case, Indices, Matrix, Rng, Vector, problem
from grader.checks import at_least, at_most, close, is_gradient

from ._matrices import with_spectrum
from ._runs import LONG, schedule

SAMPLES, FEATURES, NOISE = 20, 60, 0.01
"""The experiment that the plots and the checks of shape repeat. `NOISE` is a variance."""
TRUTH = np.sqrt(np.append(np.full(4, 0.45 / 4), np.full(FEATURES - 4, 0.55 / (FEATURES - 4))))
"""Four features carry nearly half of the signal, and the others share the rest."""


def experiment(rng: Rng) -> tuple[Matrix, Vector]:
    X = rng.normal(size=(SAMPLES, FEATURES))
    return X, X @ TRUTH + NOISE**0.5 * rng.normal(size=SAMPLES)


def repeated(rng: Rng, times: int, curve: Callable[[Matrix, Vector], Vector]) -> Matrix:
    """A row for each fresh data set."""
    return np.array([curve(*experiment(rng)) for _ in range(times)])


def one_each(curve: Vector, sizes: Any) -> Vector:
    assert len(curve) == len(sizes), f"There should be one value for each of {len(sizes)} sizes, not {len(curve)}."
    return curve


def mark_threshold(ax: Any, n: int) -> None:
    ax.axvline(n, color="grey", ls=":", label="as many features as samples")
    ax.legend()


UNEVEN = dict(X=np.array([[2.0, 0], [0, 0.0015], [1, 0]]), y=np.array([1.0, 0.003, -0.5]), w=np.array([0.5, -1]))
"""The second feature is in far smaller units than the first. They share no sample, so float32 loses nothing."""
UNEVEN_DESIGN = dict(X=UNEVEN["X"], w=UNEVEN["w"], variance=0.25)
UNEVEN_NORMS = dict(X=UNEVEN["X"], y=UNEVEN["y"], sizes=np.array([1, 2]))
UNEVEN_RISKS = UNEVEN_NORMS | dict(w=UNEVEN["w"])
UNEVEN_SAMPLES = dict(X=UNEVEN["X"].T, y=np.array([1.0, 0.003]), w=np.array([0.5, -1, 2]), radius=3.0)
UNEVEN_FEATURES = dict(
    X=UNEVEN["X"],
    y=UNEVEN["y"],
    X_test=np.array([[0.5, 1.0], [-1.0, -0.5]]),
    y_test=np.array([1.0, -1.0]),
    W=np.diag([1.0, 0.6]),
    widths=np.array([1, 2]),
)


def fixed_design(rng: Rng, size: int) -> Case:
    """X is wide for an odd size and tall for an even one. The fifth is in small units, and the sixth is square."""
    short = 2 + size
    long = short if size == 6 else short + int(rng.integers(2, 6))
    n, d = (short, long) if size % 2 else (long, short)
    X = with_spectrum(rng, n, d, rng.uniform(2, 4) * np.geomspace(1, rng.uniform(0.1, 0.3), short))
    return dict(X=X * (0.03 if size == 5 else 1), w=rng.normal(size=d), variance=rng.uniform(0.1, 0.6))


def dimensions(rng: Rng, size: int) -> Case:
    """Far from the threshold, as near as the risk is finite, and wherever it is not. The third has no signal."""
    n = int(rng.integers(12, 40))
    gap = (-int(rng.integers(3, 10)), int(rng.integers(3, 60)), -2, 2, -1, 0, 1)[(size - 1) % 7]
    return dict(n=n, p=n + gap, signal=rng.uniform(1.5, 4) * (size != 3), variance=rng.uniform(0.1, 0.6))


def nested(rng: Rng, size: int) -> Case:
    """The sizes lie below, at and above the threshold, and each is well conditioned.

    In the second case they stop short of d. From the third on they are in no order, and one repeats. The fourth
    penalty is heavy, and the fifth case is in small units. The sixth has a light penalty and a high peak, at which an
    iterative fit is slow.
    """
    n = 3 + size
    d = 2 * n + int(rng.integers(1, 4))
    sizes = np.array([1, n // 2, n - 1, n, n + 1, d - 2, d])
    while True:
        X, w = rng.normal(size=(n, d)), rng.normal(size=d) / d**0.5
        if size == 6:
            X[:, :n] = with_spectrum(rng, n, n, 2 * n**0.5 * np.geomspace(1, 1 / 35, n))
        if all(cond(X[:, :p]) <= 40 for p in sizes):
            break
    if size == 2:
        sizes = sizes[sizes <= n + 1]
    if size >= 3:
        sizes = np.append(rng.permutation(sizes), 1)
    y, lam = X @ w + 0.3 * rng.normal(size=n), rng.uniform(0.05, 0.5) * (50 if size == 4 else 1)
    if size == 6:
        lam = rng.uniform(0.003, 0.005)
    if size == 5:
        lam = rng.uniform(0.04, 0.06)
    unit = 0.03 if size == 5 else 1
    return dict(X=unit * X, y=unit * y, w=w, sizes=sizes, lam=unit**2 * lam)


def roomy(rng: Rng, size: int) -> Case:
    """A radius that leaves room beyond the shortest interpolant.

    The fourth case is in small units. In the fifth, the labels are mostly noise.
    """
    n = 1 + size
    d = n + int(rng.integers(2, 6))
    X, w = with_spectrum(rng, n, d, rng.uniform(1, 3, n)), rng.normal(size=d)
    if size == 5:
        w *= 0.1
    y = X @ w + 0.5 * rng.normal(size=n)
    unit = 0.01 if size == 4 else 1
    return dict(X=unit * X, y=unit * y, w=w, radius=rng.uniform(1.2, 2) * norm(y))


def labelled(rng: Rng, size: int) -> Case:
    """Two classes so far apart that the minimum-norm fit gets every test point right.

    The second case is in small units. From the third on, one test point is so far out that its margin under that fit
    is 15, and the last lies on the other side of its class from it.
    """
    n, m = 3 + 2 * size, 2 + size
    d = 4 * (n + m)
    y = rng.permutation(np.resize([1.0, -1.0], n + m))
    noise = rng.normal(size=(n + m, d))
    if size >= 3:
        noise[-1] = 0.6 * noise[-1] - 0.8 * noise[-2]
    X = y[:, None] * (rng.choice([-1, 1], d) + noise) * (0.001 if size == 2 else 1)
    if size >= 3:
        X[-2] *= 15 / abs(X[-2] @ pinv(X[:n]) @ y[:n])
    return dict(X=X[:n], y=y[:n], X_test=X[n:], y_test=y[n:])


def curved(rng: Rng, n: int, d: int) -> tuple[Matrix, Vector]:
    X = rng.normal(size=(n, d))
    return X, np.tanh(X[:, 0] + X[:, 1]) + 0.3 * rng.normal(size=n)


def feature_study(rng: Rng, n: int, widths: Any) -> Case:
    d = 8
    (X, y), (X_test, y_test) = curved(rng, n, d), curved(rng, 3 * n, d)
    W = rng.normal(size=(max(widths) + 2, d)) / d**0.5
    return dict(X=X, y=y, X_test=X_test, y_test=y_test, W=W, widths=np.array(widths))


def features(rng: Rng, size: int) -> Case:
    """Each matrix of features is well conditioned, and the widths are out of order. The second has small features."""
    n = 4 + size
    while True:
        case = feature_study(rng, n, [1, n, n // 2, 4 * n, n + 2])
        case["W"] *= 0.05 if size == 2 else 1
        if all(cond(np.tanh(case["X"] @ case["W"][:m].T)) < 100 for m in case["widths"]):
            return case


def scored(rng: Rng, size: int) -> Case:
    """No row has the last class for its label in the first case, and none has class 0 in the second."""
    n, classes = 4 + size, 2 + size % 3
    labels = rng.integers(int(size == 2), classes - (size == 1), size=n)
    return dict(logits=2 * rng.normal(size=(n, classes)), labels=labels)


def extreme(rng: Rng, size: int) -> Case:
    """Rows far apart from each other, and a first row whose label has a probability that underflows."""
    case = scored(rng, size)
    case["logits"] += 1000 * (np.arange(len(case["labels"]))[:, None] % 3 - 1)
    case["logits"][0, case["labels"][0] - 1] += 900
    return case


def clusters(rng: Rng, n: int, d: int, classes: int, widths: Any, steps: int) -> Case:
    """Overlapping classes, with three labels in ten drawn afresh."""
    truth = np.arange(4 * n) % classes
    X = with_spectrum(rng, classes, d, np.full(classes, 2.0))[truth] + rng.normal(size=(4 * n, d))
    labels = np.where(rng.random(4 * n) < 0.3, rng.integers(classes, size=4 * n), truth)
    labels[:classes] = range(classes)
    return dict(
        train=(X[:n], labels[:n]),
        test=(X[n:], labels[n:]),
        W0=rng.normal(size=(max(widths) + 1, d)) / d**0.5,
        widths=np.array(widths),
        step=rng.uniform(0.7, 0.95),
        steps=steps,
    )


def small_training(rng: Rng, size: int) -> Case:
    """The widths are out of order. The first test set lacks class 0, and the second lacks the last class."""
    classes = 2 + size % 3
    case = clusters(rng, 6 + 2 * size, 5, classes, [1, 5 + size, 2 + size % 2], (2, 5, 12, LONG)[(size - 1) % 4])
    if size <= 2:
        X, labels = case["test"]
        kept = labels != (0 if size == 1 else classes - 1)
        case["test"] = X[kept], labels[kept]
    return case | schedule(case["step"], case["steps"])


CONFIDENT = dict(
    train=(np.array([[0.25, 0], [-0.25, 0.05]]), np.array([0, 1])),
    test=(np.array([[0.25, 0.05], [-0.125, 0.1], [1.0, -1]]), np.array([1, 0, 0])),
    W0=np.array([[1.0, 0.25], [-1.0, 0.5]]),
    widths=np.array([1, 2]),
    step=150.0,
    steps=5,
)
"""One long step nearly fits the training set, and the later ones still count. It is sure of a wrong test label."""
OVERSHOOT = CONFIDENT | dict(
    train=(np.array([[1.0, 0.5], [0.5, -0.5], [-1.0, 0.25], [0.75, 0]]), np.array([0, 0, 1, 1])),
    step=8.0,
    steps=4,
)
"""The step is so long that some updates raise the training loss. The run is too short for rounding errors to grow."""


def long_training(rng: Rng, size: int) -> Case:
    return clusters(rng, 20, 10, 4, [1, 12], 200)


@problem(points={"bias": 1, "variance": 2}, inputs=fixed_design, examples=[UNEVEN_DESIGN], floor=0.1)
def risk_given_design(X: Matrix, w: Vector, variance: float) -> tuple[float, float]:
    r"""Hold $X$ fixed, and let $y = Xw + \varepsilon$, where the entries of $\varepsilon$ are independent, with mean 0
    and the given `variance`. For the minimum-norm fit $\hat w$, return the squared bias
    $\|\mathbb E\hat w - w\|^2$ and the total variance $\mathbb E\|\hat w - \mathbb E\hat w\|^2$, both exactly.

    $X$ has full rank, and may be tall or wide. The two add up to the expected excess risk. The bias is the signal
    that $X$ cannot see, and the variance is ruled by its smallest singular value.
    """


@problem(points=2, inputs=dimensions, cases=7)
def expected_risk(n: int, p: int, signal: float, variance: float) -> float:
    r"""Return the expected excess risk of the minimum-norm fit, when the $(n, p)$ matrix $X$ too is random, with
    independent $N(0, 1)$ entries. Here `signal` is $\|w\|^2$, and `variance` $> 0$ is that of the noise.

    Average the two terms of `risk_given_design`, using two facts. The row space of $X$ points in a uniformly random
    direction. And if $G$ is $(a, b)$ with independent $N(0, 1)$ entries and $a \ge b$, then
    $\mathbb E\,(G^\top G)^{-1} = I/(a-b-1)$ for $a \ge b + 2$, while otherwise its trace has infinite mean.
    Return `math.inf` where the risk is infinite: that is the peak of double descent.
    """


@expected_risk.check(points=1, cases=1)
def agrees_with_simulation(expected_risk: Answer, risk_given_design: Answer, signal: float, rng: Rng) -> None:
    """It is the average of `risk_given_design` over Gaussian designs, on both sides of the threshold."""
    what = "The risk, against a simulation,"
    for n, p in (30, 10), (10, 30):
        w = np.full(p, (signal / p) ** 0.5)
        bias, noise = np.mean([risk_given_design(rng.normal(size=(n, p)), w, 0.5) for _ in range(30)], axis=0)
        close(expected_risk(n, p, signal, 0.5), bias + noise, tolerance=0.25, what=what)
        close(expected_risk(n, p, 0.0, 0.5), noise, tolerance=0.25, what=f"{what} with no signal,")


@problem(points=2, inputs=nested, examples=[UNEVEN_RISKS])
def risk_curve(X: Matrix, y: Vector, w: Vector, sizes: Indices) -> Vector:
    r"""For each $p$ in `sizes`, with $1 \le p \le d$, take the minimum-norm fit to the first $p$ columns of $X$, and
    give the other $d - p$ features the weight zero. Return the excess risks $\|\hat w - w\|^2$ against the true
    weights $w$, of shape $(d,)$, as a vector with one entry for each size.

    The sizes come in any order, and for each the first $p$ columns have full rank. The features left out act as extra
    noise. For Gaussian data, the typical risk climbs to a peak at $p = n$ and then falls. It also falls before it
    climbs if the first few features are strong enough.
    """


@risk_curve.check(points=1, cases=1)
def descends_twice(risk_curve: Answer, rng: Rng) -> None:
    """Over many data sets, the typical risk falls, peaks at p = n, and falls again."""
    sizes = np.array([1, 4, SAMPLES, FEATURES])
    curves = repeated(rng, 41, lambda X, y: one_each(risk_curve(X, y, TRUTH, sizes), sizes))
    first, valley, peak, last = np.median(curves, axis=0)
    assert valley < first, "Four strong features should do better than one."
    at_least(peak, 3 * valley, "The median risk at p = n")
    at_most(last, peak / 3, "The median risk at p = 3n")


@risk_curve.plot
def double_descent(ax: Any, risk_curve: Answer, rng: Rng) -> None:
    """The double-descent curve for 20 samples. In theory, the features left out add to both the noise and the risk."""
    sizes = np.arange(1, FEATURES + 1)
    risks = repeated(rng, 100, lambda X, y: risk_curve(X, y, TRUTH, sizes)).mean(axis=0)
    ax.semilogy(sizes, risks, "o", ms=4, label="your risk, mean of 100 data sets")
    ax.set(xlabel="features $p$", ylabel="excess risk", ylim=(0.5, 15))
    mark_threshold(ax, SAMPLES)


@risk_curve.theory
def exact_curve(ax: Any, expected_risk: Answer) -> None:
    sizes, kept = np.arange(1, FEATURES + 1), np.cumsum(TRUTH**2)
    risks = [expected_risk(SAMPLES, int(p), seen, NOISE + 1 - seen) + 1 - seen for p, seen in zip(sizes, kept)]
    ax.semilogy(sizes, risks, "k", label="theory")


@problem(points=2, inputs=nested, examples=[UNEVEN_NORMS])
def norm_curve(X: Matrix, y: Vector, sizes: Indices) -> Vector:
    r"""For each $p$ in `sizes`, return the Euclidean norm $\|\hat w\|$ of the minimum-norm fit to the first $p$
    columns of $X$, as a vector with one entry for each size. Each such matrix has full rank.

    At $p = n$ just one solution fits the data, however long it is. Each further feature offers shorter ones, so past
    the threshold a model with more parameters is a simpler one.
    """


@norm_curve.check(points=1, cases=6)
def falls_after_threshold(norm_curve: Answer, X: Matrix, y: Vector) -> None:
    """From p = n on, a further feature never lengthens the weights."""
    sizes = np.arange(len(X), X.shape[1] + 1)
    norms = one_each(norm_curve(X, y, sizes), sizes)
    assert (np.diff(norms) <= 1e-3 * norms[0]).all(), "The norm rose, though the old solution padded with 0 still fits."
    assert norms[-1] < norms[0], "With every feature, the weights should be shorter than at p = n."


@norm_curve.plot
def error_against_norm(ax: Any, norm_curve: Answer, risk_curve: Answer, rng: Rng) -> None:
    """Against the norm of the weights, the two sides of the peak fold on to one rising curve."""
    sizes = np.arange(4, FEATURES + 1)
    both = repeated(rng, 41, lambda X, y: np.array([norm_curve(X, y, sizes), risk_curve(X, y, TRUTH, sizes)]))
    norms, risks = np.median(both, axis=0)
    for side, label in (sizes <= SAMPLES, r"$p \leq n$"), (sizes > SAMPLES, "$p > n$"):
        ax.loglog(norms[side], risks[side], "o", ms=4, label=f"your norms, {label}")
    ax.set(xlabel=r"median norm $\|\hat w\|$", ylabel="median excess risk")
    ax.legend()


@norm_curve.theory
def triangle_inequality(ax: Any) -> None:
    norms = np.geomspace(0.5, 5)
    ax.loglog(norms, (norms + norm(TRUTH)) ** 2, "k:", label=r"theory: at most $(\|\hat w\| + \|w\|)^2$")


@problem(points=3, inputs=roomy, examples=[UNEVEN_SAMPLES])
def worst_risk(X: Matrix, y: Vector, w: Vector, radius: float) -> float:
    r"""Return the largest excess risk $\|v - w\|^2$ among all $v$ with $Xv = y$ and $\|v\| \le$ `radius`.

    $X$ has rank $n < d$, and `radius` is more than the norm of the minimum-norm fit. Split each vector into its parts
    in the row space and the null space of $X$. Zero training error alone promises nothing: the norm does.
    """


@worst_risk.check(points=1, cases=3)
def grows_with_norm(worst_risk: Answer, X: Matrix, w: Vector, radius: float) -> None:
    """With no noise and a large radius r, it lies between (r - |w|)² and (r + |w|)²."""
    for r in 5 * (radius + norm(w)), 20 * (radius + norm(w)):
        risk = worst_risk(X, X @ w, w, r)
        at_least(risk, (r - norm(w)) ** 2, "The worst risk")
        at_most(risk, (r + norm(w)) ** 2, "The worst risk")


@problem(inputs=labelled, cases=4)
def bad_minimum(X: Matrix, y: Vector, X_test: Matrix, y_test: Vector) -> Vector:
    r"""Return any $v$, of shape $(d,)$, that fits the training labels, $\|Xv - y\| \le 10^{-3}\|y\|$, and yet gets
    every test label wrong: $y_i \langle v, x_i\rangle < 0$ for each row of `X_test`.

    Labels are $\pm 1$, and all the rows of `X` and `X_test` together are linearly independent. On this data the
    minimum-norm fit gets the test labels right. Both are global minima of the training loss, so it is the algorithm,
    and not the loss, that chooses one that generalizes.
    """


@bad_minimum.check(points=3)
def fits_and_fails(got: Vector, X: Matrix, y: Vector, X_test: Matrix, y_test: Vector) -> None:
    """It fits the training set, and misclassifies the whole test set."""
    assert got.shape == X.shape[1:], f"The result should have shape {X.shape[1:]}, but has {got.shape}."
    close(X @ got, y, what="Xv, which should be y,")
    spared = np.sum(~(y_test * (X_test @ got) < 0))
    assert not spared, f"{spared} of the {len(y_test)} test points are not misclassified."


@problem(points=2, inputs=nested)
def ridge_curve(X: Matrix, y: Vector, w: Vector, sizes: Indices, lam: float) -> Vector:
    r"""Return the excess risks of `risk_curve`, but fit the first $p$ columns $X_p$ by minimising
    $\frac1n \|X_p v - y\|^2 + \lambda\|v\|^2$, with `lam` $> 0$.

    The penalty keeps $\|v\|$ at most $\|y\| / (2\sqrt{n\lambda})$ at every size, so the risk stays bounded at
    $p = n$. A large enough penalty removes the peak, while a small one only lowers it.
    """


@ridge_curve.check(points=1, cases=1)
def has_no_peak(ridge_curve: Answer, rng: Rng) -> None:
    """With a strong penalty, the risk at p = n is below that of guessing zero, and more features still help."""
    sizes = np.array([1, SAMPLES])
    first, threshold = repeated(rng, 41, lambda X, y: one_each(ridge_curve(X, y, TRUTH, sizes, 1.0), sizes)).mean(0)
    at_most(threshold, norm(TRUTH) ** 2, "The mean risk at p = n")
    assert threshold < first, "The mean risk at p = n should be less than at p = 1."


@ridge_curve.plot
def peak_removed(ax: Any, ridge_curve: Answer, risk_curve: Answer, rng: Rng) -> None:
    """A penalty flattens the peak of the minimum-norm fit. Each curve is a median over the same 41 data sets."""
    sizes, lams = np.arange(1, FEATURES + 1), (0.001, 0.03, 0.5)

    def curves(X: Matrix, y: Vector) -> Matrix:
        return np.array([risk_curve(X, y, TRUTH, sizes), *(ridge_curve(X, y, TRUTH, sizes, lam) for lam in lams)])

    unpenalised, *penalised = np.median(repeated(rng, 41, curves), axis=0)
    ax.semilogy(sizes, unpenalised, "k--", label="risk_curve, with no penalty")
    for lam, risks in zip(lams, penalised):
        ax.semilogy(sizes, risks, label=rf"your risk, $\lambda = {lam}$")
    ax.set(xlabel="features $p$", ylabel="excess risk")
    mark_threshold(ax, SAMPLES)


@problem(points=3, inputs=features, examples=[UNEVEN_FEATURES], cases=4)
def random_features(
    X: Matrix, y: Vector, X_test: Matrix, y_test: Vector, W: Matrix, widths: Indices
) -> tuple[Vector, Vector]:
    r"""For each $m$ in `widths`, map every point to the $m$ features $\tanh(W_m x)$, where $W_m$ is the first $m$ rows
    of `W`, and take the minimum-norm fit to $y$ on those features. Return two vectors, with one entry for each width:
    the mean squared errors on the training set, and those on the test set.

    Each $(n, m)$ matrix of training features has full rank. This is a network whose hidden layer stays random. Its
    peak is at $m = n$, whatever the dimension of $x$.
    """


@random_features.check(points=1, cases=1)
def peaks_at_interpolation(random_features: Answer, rng: Rng) -> None:
    """The training error reaches zero at m = n, and the typical test error peaks there."""
    widths = [2, 12, 96]
    runs = [random_features(**feature_study(rng, 12, widths)) for _ in range(31)]
    train, test = np.median([[one_each(curve, widths) for curve in run] for run in runs], axis=0)
    assert train[1:].max() < 1e-3 * train[0], "From m = n on, the training error should be zero."
    at_least(test[1], max(test[0], test[2]), "The median test error at m = n")


@problem(points={"loss": 1, "gradient": 1}, inputs=scored)
def softmax_loss(logits: Matrix, labels: Indices) -> tuple[float, Matrix]:
    r"""Return the mean over the rows of $-\ln \big(e^{z_c} / \sum_k e^{z_k}\big)$, and its gradient with respect to
    `logits`. Each row $z$ of `logits`, of shape $(n, K)$, has a label $c$ from $0$ to $K - 1$.

    Stay right when logits reach the thousands. This loss has no minimiser once the data is separated, so, as with
    least squares near the threshold, the weights grow and the mistakes become confident.
    """


@softmax_loss.check(points=1, inputs=extreme, cases=3)
def large_logits(got: tuple[float, Matrix], expected: tuple[float, Matrix]) -> None:
    """It stays right for logits in the thousands."""
    close(got, expected)


@softmax_loss.check(points=1, cases=1)
def matches_its_loss(softmax_loss: Answer, logits: Matrix, labels: Indices) -> None:
    """The gradient is that of the loss returned."""
    gradient = softmax_loss(logits, labels)[1]
    assert gradient.any(), "The gradient should not be zero."
    is_gradient(gradient, lambda Z: softmax_loss(Z, labels)[0], logits, step=0.05, tolerance=0.02)


@problem(points=4, inputs=small_training, examples=[CONFIDENT, OVERSHOOT], cases=4, floor=0.1, builds_on=[softmax_loss])
def width_sweep(
    train: tuple[Matrix, Indices], test: tuple[Matrix, Indices], W0: Matrix, widths: Indices, step: float, steps: int
) -> tuple[Vector, Vector]:
    r"""For each $m$ in `widths`, train a fresh network with the logits $V \tanh(Wx) / \sqrt m$. Return two vectors,
    with one entry for each width: the final `softmax_loss` on the training set, and that on the test set.

    `train` and `test` are each a pair `(X, labels)`, and all $K$ classes occur in `train`. Start $W$ at the first $m$
    rows of `W0`, and $V$, of shape $(K, m)$, at zero. Make `steps` updates of full-batch gradient descent with the
    given `step` on the training loss. Each update moves $W$ and $V$ together, by gradients taken at the same point.

    With noisy labels and a long run, the test loss tends to be worst near the least width that fits the training set.
    """


@width_sweep.check(points=1, inputs=long_training, cases=1)
def wide_networks_fit(got: tuple[Vector, Vector], widths: Indices) -> None:
    """Twelve hidden units fit four noisy classes better than one, and clearly better than a uniform guess."""
    (narrow, wide), test = (one_each(curve, widths) for curve in got)
    assert wide < narrow, "The training loss should be lower at width 12 than at width 1."
    at_most(wide, 0.85 * np.log(4), "The training loss at width 12")
    assert test[1] > wide, "With noisy labels, the test loss should be above the training loss."


@width_sweep.plot
def network_double_descent(ax: Any, width_sweep: Answer, rng: Rng) -> None:
    """The test loss peaks about where the training loss nears zero. Each curve is a mean over three data sets."""
    widths = [1, 2, 3, 5, 10, 40]
    train, test = np.mean([width_sweep(**clusters(rng, 40, 10, 4, widths, 600)) for _ in range(3)], axis=0)
    ax.semilogx(widths, train, "o-", label="your training loss")
    ax.semilogx(widths, test, "o-", label="your test loss")
    ax.set(xlabel="hidden units", ylabel="softmax loss")
    ax.legend()


@width_sweep.theory
def uniform_guess(ax: Any) -> None:
    ax.axhline(np.log(4), color="grey", ls=":", label=r"theory: a uniform guess costs $\ln K$")
