r"""Rademacher and Gaussian complexity.

A class of functions that can fit random labels can fit anything, and so its fit to real labels shows little. This
set measures how well a class correlates with noise, turns that into a bound on the risk, and ends with a bound
for two-layer networks that does not grow with their width.

On points $x_1, \dots, x_n$, the empirical Rademacher complexity of a class is
$$\hat R = \mathbb E_\sigma \sup_f \Big|\frac2n \sum_i \sigma_i f(x_i)\Big|,$$
for independent fair signs $\sigma_i = \pm1$. This is Bartlett and Mendelson's convention, with the 2 and the absolute
value; many books have neither. $R_n$ is the expectation of $\hat R$ over samples of size $n$, and the Gaussian
complexity $\hat G$ has standard normals in place of the signs. A finite class is a table `F` of shape $(k, n)$, with
a row for each function and a column for each point. Logarithms are natural.
"""

from math import comb, erf
from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Case, Matrix, Rng, Vector, problem
from grader.checks import at_most, close, converges, estimates

from ._matrices import with_spectrum


def table(rng: Rng, size: int) -> Case:
    """The fourth table has a single point. The fifth is square, and all its functions vanish at one point.

    The sixth holds classifiers in small units, on a sample in which a point occurs twice.
    """
    n = 1 if size == 4 else size + 2
    F = rng.normal(0.5, size=(n if size == 5 else n + (-1) ** size, n))
    if size == 5:
        F[:, 1] = 0
    if size == 6:
        F[:, -1] = F[:, 0]
        F = np.sign(F) / 100
    return dict(F=F)


def sampled_table(rng: Rng, size: int) -> Case:
    """In the fourth the functions differ only in their signs, but for one that is everywhere a little larger."""
    F = rng.uniform(-0.5, 1, size=(size + 1, 2 * size + 1))
    if size == 4:
        F = np.sign(F)
        F[0] *= 1.1
    return dict(F=rng.uniform(0.5, 2) * F, draws=8000 + size)


def long_constant(rng: Rng, size: int) -> Case:
    """The fifth is the exception: it has so few points that the draws outnumber the vectors of signs."""
    if size == 5:
        return dict(n=3, draws=101)
    return dict(n=int(rng.integers(15, 25)) * 2 + 1, draws=1009 if size == 6 else size + 1)


def orthogonal_class(rng: Rng, size: int) -> Case:
    """It holds k orthogonal functions of one norm, a mixture of them, and a copy of one.

    Its Gaussian complexity is an integral.
    """
    k, n = ((1, 1), (4, 4), (2, 7), (3, 5))[size % 4 - 1]
    length = rng.uniform(0.5, 3)
    F = length * (np.eye(n) if k == n else with_spectrum(rng, k, n, np.ones(k)))
    tail = [1 - erf(t / 2**0.5) ** k for t in np.arange(0.01, 8, 0.02)]
    gaussian = 2 * length / n * sum(tail) * 0.02
    return dict(F=np.vstack([F, F.mean(axis=0) / 2, F[0]]), draws=8000 + size, gaussian=gaussian)


def gaussian_class(rng: Rng, size: int) -> Case:
    """The fifth holds two functions at a narrow angle, one of them everywhere smaller. The others are orthogonal.

    The larger of |a| and |b| is the mean of |a + b| and |a - b|, which gives the exact value for two functions.
    """
    if size != 5:
        return orthogonal_class(rng, size)
    n = 16
    first = rng.uniform(0.5, 3) * rng.choice([-1, 1], n)
    second = 0.9 * np.append(-first[0], first[1:])
    gaussian = (2 / np.pi) ** 0.5 * (norm(first + second) + norm(first - second)) / n
    return dict(F=np.array([first, second]), draws=8000 + size, gaussian=gaussian)


def points(rng: Rng, size: int) -> Case:
    """In the third case each point occurs twice, and lies on a binary grid so that some signed sums are exactly 0.

    The second radius is large and the fourth is small. The fifth X is square and holds the origin, and the sixth is
    wide and in small units.
    """
    X = rng.normal(size=(size + 3, {5: 8, 6: 12}.get(size, 2 + size % 3))) / (100 if size == 6 else 1)
    if size == 5:
        X[1] = 0
    if size == 3:
        X = np.tile(np.round(64 * X[:3]) / 64, (2, 1))
    return dict(X=X, radius=rng.uniform(1.5, 3) * {2: 20, 4: 0.1}.get(size, 1))


def line(rng: Rng, size: int) -> Case:
    """The points are in no order, and some coincide. The others leave room for a threshold just beside each.

    In the fifth case all but one are so close together that a grid of 100,000 thresholds cannot part them.
    """
    if size == 5:
        x = np.append(rng.uniform(2e-4, 4e-4, size + 2).cumsum(), rng.uniform(1000, 2000))
    else:
        x = rng.uniform(0.1, 0.8, size + 3).cumsum() - rng.uniform(0.5, 2)
    x = rng.permutation(np.append(x, x[:size]))
    return dict(x=x, signs=rng.choice([-1.0, 1.0], size=(3 * size + 4, len(x))))


def small_world(rng: Rng, size: int) -> Case:
    """The third table is square. In the fifth, no function tells two of the points apart."""
    m = 2 + size % 2
    p = rng.permutation(np.geomspace(1, rng.uniform(2, 4), m))
    F = rng.uniform(-1, 1, size=(m if size == 3 else size + 1, m))
    if size == 5:
        F[:, -1] = F[:, 0]
    return dict(F=F, p=p / p.sum(), n=1 + size // 2)


NEVER_DRAWN = dict(F=np.array([[0.5, 3, -1], [1, -2, 0.25]]), p=np.array([0.75, 0, 0.25]), n=2)
"""One of its points has a probability of zero."""


def summaries(rng: Rng, size: int) -> Case:
    """In the third and fourth cases the classifier is worse than chance, and from the fifth on delta is tiny."""
    n = int(rng.integers(20, 50)) * 2**size
    error, complexity, delta = rng.uniform(0, 0.2), rng.uniform(2, 5) / np.sqrt(n), rng.uniform(0.01, 0.1)
    if size in (3, 4):
        error = 1 - error
    if size >= 5:
        delta *= 1e-3
    return dict(error=error, complexity=complexity, n=n, delta=delta, from_sample=size % 2 == 0)


def hidden_layer(rng: Rng, width: int, d: int) -> Matrix:
    """Rows in the unit ball of the 1-norm."""
    V = rng.normal(size=(width, d)) ** 3
    return V * rng.uniform(0.7, 1, (width, 1)) / norm(V, 1, axis=1, keepdims=True)


def networks(rng: Rng, size: int) -> Case:
    """In the third case every matrix is square. The fifth has one hidden unit, and the sixth one row of noise."""
    shapes = (6, 2, 3, 5), (9, 3, 4, 6), (5, 5, 5, 5), (15, 5, 6, 8), (18, 6, 1, 9), (4, 7, 8, 1)
    n, d, width, m = shapes[size % 6 - 1]
    X, V = rng.normal(size=(n, d)), hidden_layer(rng, width, d) * (4 if size == 4 else 1)
    return dict(X=X, V=V, radius=rng.uniform(1.5, 3) / (10 if size == 4 else 1), noise=rng.normal(size=(m, n)))


def network_inputs(rng: Rng, size: int) -> Case:
    """In the third X the largest entry is not in the longest column. The fourth activation is steep.

    The fifth X is square and in small units, and the sixth is wide.
    """
    X = rng.normal(size=({5: 5, 6: 3}.get(size, 4 * size + 2), size)) * rng.uniform(0.5, 2, size)
    if size == 3:
        X[:, 1] = np.abs(X).max() * np.sign(X[:, 1])
        X[0, 0] = 1.2 * X[0, 1]
    X /= 50 if size == 5 else 1
    return dict(X=X, lipschitz=rng.uniform(0.25, 0.8) * (10 if size == 4 else 1), radius=rng.uniform(1.5, 3))


@problem(points=2, inputs=table)
def rademacher_exact(F: Matrix) -> float:
    r"""Return $\hat R = \mathbb E_\sigma \max_f |\frac2n \sum_i \sigma_i F_{fi}|$ for the class `F`, of shape
    $(k, n)$, by going through all $2^n$ vectors of signs. Here $n \le 8$.

    Mixtures and negatives of the functions add nothing to it: a class can be infinite and still be simple.
    """


@rademacher_exact.check(points=1, cases=3)
def convex_hull_is_free(got: float, rademacher_exact: Answer, F: Matrix, rng: Rng) -> None:
    """Mixtures and negatives leave it as it is, and a single constant has the complexity of a random walk."""
    larger = np.vstack([F, -F, rng.dirichlet(np.ones(len(F)), 5) @ F])
    close(rademacher_exact(larger), got, what="With mixtures and negatives added, the result")
    close(rademacher_exact(np.ones((1, 4))), 0.75, what="For the constant 1 on four points, the result")


@problem(inputs=sampled_table, cases=4)
def rademacher_estimate(F: Matrix, draws: int) -> float:
    r"""Estimate $\hat R$ of the class `F`, of shape $(k, n)$: return the mean of
    $\max_f |\frac2n \sum_i \sigma_i F_{fi}|$ over exactly `draws` $\ge 1$ independent vectors of fair signs.

    Now $n$ may be 50, far too many to enumerate. One sign changes the maximum little, so even a few draws come close.
    """


@rademacher_estimate.check(points=2)
def near_the_exact_value(got: float, rademacher_exact: Answer, F: Matrix, draws: int) -> None:
    """It is as near to the exact value as so many draws should be."""
    estimates(got, rademacher_exact(F), draws=draws, deviation=2 / F.shape[1] * float(norm(np.abs(F).max(axis=0))))


@rademacher_estimate.check(points=1, inputs=long_constant, cases=6)
def averages_its_draws(rademacher_estimate: Answer, n: int, draws: int) -> None:
    """For a constant, it is a mean of `draws` independent random walks, and near their exact mean."""
    F = np.ones((1, n))
    total = rademacher_estimate(F, draws) * draws * n / 2
    assert abs((total - draws + 1) % 2 - 1) < 0.01, f"It is not 2/{n} times a mean of {draws} sums of {n} signs."
    estimates(rademacher_estimate(F, 500), comb(n - 1, n // 2) / 2 ** (n - 2), draws=500, deviation=2 / np.sqrt(n))
    if draws == 2:
        # On each pair of points, two draws differ with a chance of 1/2: a right answer fails less than once in 10⁹.
        pairs = np.eye(n)[0] + np.eye(n)[1:]
        differ = (abs(rademacher_estimate(pair[None], 2) * n - 2) < 1 for pair in pairs)
        assert any(differ), "Two draws always give the same maximum. Are they independent?"


@problem(inputs=gaussian_class, cases=5)
def gaussian_estimate(F: Matrix, draws: int) -> float:
    r"""Estimate the Gaussian complexity $\hat G$ of the class `F`, of shape $(k, n)$: return the mean of
    $\max_f |\frac2n \sum_i g_i F_{fi}|$ over `draws` independent vectors $g$ of standard normals.

    Normals look the same in every basis, so unlike $\hat R$ this depends only on the lengths of the rows and the
    angles between them.
    """


@gaussian_estimate.check(points=2)
def near_the_integral(got: float, F: Matrix, draws: int, gaussian: float) -> None:
    """Where the exact value is known, it is as near to it as so many draws should be."""
    estimates(got, gaussian, draws=draws, deviation=2 / F.shape[1] * norm(F, axis=1).max())


@gaussian_estimate.check(points=1, cases=1)
def scatters_with_few_draws(got: float, gaussian_estimate: Answer, F: Matrix, draws: int, gaussian: float) -> None:
    """It is that near with many draws. With few it scatters, but is right on average."""
    near_the_integral(got, F, draws, gaussian)
    counts = [1] * 22 + list(range(2, 17))
    shares = np.array([gaussian_estimate(np.eye(n)[-1:], n) * n / 2 / (2 / np.pi) ** 0.5 for n in counts])
    # One draw is within 40% with a chance of 0.37: a right answer fails less than once in 10⁹ times.
    assert np.abs(shares - 1).max() > 0.4, "With 1 to 16 draws it is always within 40%. Does it use `draws`?"
    what = "With 1 to 16 draws, its mean ratio to the exact value"
    estimates(np.average(shares, weights=counts), 1, draws=sum(counts), deviation=(np.pi / 2) ** 0.5, what=what)


@problem(points={"lower bound": 0.5, "upper bound": 0.5}, inputs=table, builds_on=[rademacher_exact])
def gaussian_range(F: Matrix) -> tuple[float, float]:
    r"""Return `(low, high)`, the bounds $a\hat R \le \hat G \le b\hat R$ for the class `F`, of shape $(k, n)$ with
    $1 \le n \le 8$, from its exact $\hat R$.

    Write each normal as a sign times its size. Jensen's inequality gives $a = \mathbb E|g_1|$. Contraction gives
    $\mathbb E \max_i |g_i|$ above; for $b$, bound that by the rule that the expected maximum of $N$ standard normals,
    independent or not, is at most $\sqrt{2 \ln N}$. So $\hat G/\hat R$ grows at most like $\sqrt{\ln n}$.
    """


@gaussian_range.check(points=1, inputs=orthogonal_class, cases=4)
def contains_the_gaussian_complexity(got: tuple[float, float], F: Matrix, gaussian: float) -> None:
    """The Gaussian complexity lies in it, and for a single point at its lower end."""
    low, high = got
    assert 0.999 * low <= gaussian <= high, f"The Gaussian complexity is {gaussian:.4g}, outside your range."
    if F.shape[1] == 1:
        close(low, gaussian, what="For a single point, the lower bound")


@problem(points=2, inputs=points)
def linear_complexity(X: Matrix, radius: float) -> float:
    r"""Return the exact $\hat R$, with its factor $2/n$, of the class of all $x \mapsto \langle w, x\rangle$ with
    Euclidean norm $\|w\| \le$ `radius`, on the rows of `X`, of shape $(n, d)$ with $n \le 9$.

    The class is infinite, but for each vector of signs the best $w$ can be written down. The result is within a factor
    $\sqrt2$ of $2\cdot\text{radius}\cdot\|X\|_F/n$: for bounded points it falls like $1/\sqrt n$, in any dimension.
    """


@linear_complexity.check(points=1, cases=3)
def between_khintchine_and_jensen(got: float, linear_complexity: Answer, X: Matrix, radius: float) -> None:
    """It is within a factor √2 below the usual bound, which it meets for orthogonal points."""
    n, bound = len(X), 2 * radius * norm(X) / len(X)
    assert 0.707 * bound <= got <= 1.001 * bound, f"It should lie between {bound / 2**0.5:.4g} and {bound:.4g}."
    close(linear_complexity(np.eye(n), radius), 2 * radius / np.sqrt(n), what="For orthonormal points, the result")


@problem(points=2, inputs=line)
def threshold_complexity(x: Vector, signs: Matrix) -> float:
    r"""For each real $t$, a threshold classifier is $+1$ where $x > t$ and $-1$ elsewhere. Estimate $\hat R$ of this
    class on the $n \le 128$ points `x`: return the mean of $\sup_t |\frac2n \sum_i \sigma_i f_t(x_i)|$ over the rows
    $\sigma$ of `signs`, of shape $(m, n)$.

    The points are in no order, and some may coincide. Gaps between the others range from $10^{-4}$ to thousands. To
    find each supremum is to train the class on random labels. Although there are infinitely many thresholds, the result
    falls like $1/\sqrt n$.
    """


@threshold_complexity.check(points=1, cases=1)
def square_root_rate(threshold_complexity: Answer, rng: Rng) -> None:
    """It falls like one over the square root of the number of points."""
    sizes = [8, 32, 128]
    values = [threshold_complexity(rng.permutation(n) / n, rng.choice([-1.0, 1.0], (40, n))) for n in sizes]
    converges(sizes, values, power=0.5, slack=0.5, exactly=True, what="The complexity")


@problem(points={"gap": 1, "complexity": 1}, inputs=small_world, examples=[NEVER_DRAWN], builds_on=[rademacher_exact])
def symmetrization(F: Matrix, p: Vector, n: int) -> tuple[float, float]:
    r"""A world has $m \le 3$ points with the probabilities `p`, and `F`, of shape $(k, m)$, holds the values of $k$
    functions there. A sample is $n \le 4$ independent draws from it, so a point may come up more than once.

    Return the exact `(gap, complexity)`. `gap` is the expectation over samples of
    $\max_f |\frac1n \sum_i f(x_i) - \mathbb E f|$, and `complexity` is $R_n$, the expectation over samples of
    `rademacher_exact`. The first is at most the second: that is why fitting noise has to do with generalization.
    """


@symmetrization.check(points=1, cases=4)
def complexity_bounds_the_gap(got: tuple[float, float], symmetrization: Answer, F: Matrix, p: Vector, n: int) -> None:
    """The gap is positive and at most the complexity, and a constant added to the functions leaves it as it is."""
    gap, complexity = got
    assert 0 < gap <= complexity, f"The gap is {gap:.4g}, but should lie between 0 and {complexity:.4g}."
    close(symmetrization(F + 1, p, n)[0], gap, what="With 1 added to every function, the gap")


@problem(points=2, inputs=summaries)
def risk_bound(error: float, complexity: float, n: int, delta: float, from_sample: bool) -> float:
    r"""A classifier from a class of $\pm1$ functions gets the share `error` of $n$ samples wrong. Return a bound on
    its expected error that holds with probability $1 - \delta$. Do not cap it at 1.

    The bound is `error`, plus the complexity of the class of zero-one losses $(1 - y f(x))/2$, plus a term for
    confidence. Drop the losses' constant part, which has no gap, and work out the middle term from `complexity`,
    which is that of the classifiers themselves, with the factor $2/n$.

    If `from_sample` is false, `complexity` is $R_n$ and the last term is $\sqrt{\ln(1/\delta)/(2n)}$. If it is true,
    `complexity` is $\hat R$, which is itself random, and the last term is $3\sqrt{\ln(2/\delta)/(2n)}$. So the data can
    certify a classifier with no test set.
    """


@risk_bound.check(points=1, cases=2)
def memoriser(risk_bound: Answer, delta: float, from_sample: bool) -> None:
    """For the class of all functions, whose complexity is 2 and whose gap can be 1, it falls to 1 and no lower."""
    bounds = [risk_bound(0.0, 2.0, n, delta, from_sample) for n in (100, 10**8)]
    assert bounds[0] > bounds[1] >= 1, "With no training error and a complexity of 2, it should fall towards 1."
    close(bounds[1], 1.0, tolerance=0.01, what="With a huge sample, the bound")


@problem(points=2, inputs=networks)
def network_complexity(X: Matrix, V: Matrix, radius: float, noise: Matrix) -> float:
    r"""Estimate $\hat G$, on the rows of `X`, of the networks $f(x) = \sum_j w_j \tanh\langle v_j, x\rangle$ whose
    hidden units $v_j$ are the rows of `V`, and whose output weights are any with $\sum_j |w_j| \le$ `radius`.

    Return the mean of $\sup_w |\frac2n \sum_i g_i f(x_i)|$ over the rows $g$ of `noise`. `X` has shape $(n, d)$, `V`
    has shape (width, $d$) and `noise` has shape $(m, n)$. Under this norm, a wide network fits noise no better than
    its best single unit.
    """


@network_complexity.check(points=1, cases=3)
def copies_are_free(got: float, network_complexity: Answer, X: Matrix, V: Matrix, radius: float, noise: Matrix) -> None:
    """Copies and negatives of the hidden units add nothing."""
    assert got > 0, "It should be positive."
    close(network_complexity(X, np.vstack([V, -V, V]), radius, noise), got, what="At three times the width, the result")


@problem(points=2, inputs=network_inputs)
def network_bound(X: Matrix, lipschitz: float, radius: float) -> float:
    r"""Bound $\hat G$, on the rows of `X`, of all networks $\sum_j w_j\, s(\langle v_j, x\rangle)$ of any width with
    $\|w\|_1 \le B$ and each $\|v_j\|_1 \le 1$. The activation $s$ is $L$-Lipschitz with $s(0) = 0$; $B$ is `radius`,
    $L$ is `lipschitz`, and `X` has shape $(n, d)$.

    Return the bound from these steps. The output layer multiplies the complexity of one unit by $B$. The activation
    multiplies that of the linear functions by at most $2L$. For those, $\frac2n \sum_i g_i \langle v, x_i\rangle$ is
    largest at a vertex of the ball, and the expected maximum of $N$ centred normals with standard deviations at most
    $\tau$ is at most $\tau\sqrt{2 \ln N}$. The size of the weights matters, and their number does not.
    """


@network_bound.check(points=1, cases=3)
def bounds_a_wide_network(
    network_bound: Answer, network_complexity: Answer, X: Matrix, radius: float, rng: Rng
) -> None:
    """It holds for a wide network, even when all the features are copies of one, and falls like 1/√n."""
    V, noise = hidden_layer(rng, 20, X.shape[1]), rng.normal(size=(60, len(X)))
    for inputs in (X, X[:, [0] * X.shape[1]]):
        measured = network_complexity(inputs, V, radius, noise)
        at_most(measured, network_bound(inputs, 1.0, radius), "The complexity of a tanh network, against your bound,")
    repeated = network_bound(np.tile(X, (4, 1)), 1.0, radius)
    close(repeated, network_bound(X, 1.0, radius) / 2, what="On four copies of the sample, the bound")


@network_bound.plot
def width_is_free(ax: Any, network_bound: Answer, X: Matrix) -> None:
    """As a network widens, its complexity levels off below a bound that knows nothing of the width."""
    ax.axhline(network_bound(X, 1.0, 1.0), label="your bound")
    ax.set(xlabel="hidden units", ylabel="Gaussian complexity", ylim=(0, 1.1 * ax.get_ylim()[1]))
    ax.legend()


@network_bound.theory
def complexity_by_width(ax: Any, network_bound: Answer, network_complexity: Answer, X: Matrix, rng: Rng) -> None:
    widths, noise = 2 ** np.arange(10), rng.normal(size=(60, len(X)))
    V = hidden_layer(rng, widths[-1], X.shape[1])
    measured = [network_complexity(X, V[:width], 1.0, noise) for width in widths]
    ax.semilogx(widths, measured, "ko-", label="measured, for tanh networks")
    ax.axhline(network_bound(X, 1.0, 1.0), color="k", ls=":", label="theory: the bound", zorder=3)
