"""Solutions to `optimization_theory`."""

import numpy as np

from grader import Vector, alternative, mistake, model_solution

best_step = "2/(L + mu)"


@mistake("best_step")
def the_usual_step() -> str:
    """That is best for the steepest direction alone. What would a slightly longer step do to the flattest?"""
    return "1/L"


@mistake("best_step")
def the_longest_step() -> str:
    """What does that step do along an eigenvector of the largest eigenvalue?"""
    return "2/L"


@alternative("best_step")
def by_the_condition_number() -> str:
    return r"\frac{2/\mu}{1 + L/\mu}"


contraction = "(L - mu)/(L + mu)"


@mistake("contraction")
def at_the_usual_step() -> str:
    """That is the factor for the step 1/L. Is that the best step?"""
    return "1 - mu/L"


@mistake("contraction")
def of_the_gap() -> str:
    """Is the ratio one of norms, or of their squares?"""
    return "((L - mu)/(L + mu))**2"


@alternative("contraction")
def as_a_shortfall() -> str:
    return r"1 - \frac{2}{1 + L/\mu}"


best_momentum = "((sqrt(L) - sqrt(mu))/(sqrt(L) + sqrt(mu)))**2"


@mistake("best_momentum")
def the_modulus() -> str:
    """Did you solve for the momentum, or for the modulus of the roots?"""
    return "(sqrt(L) - sqrt(mu))/(sqrt(L) + sqrt(mu))"


@mistake("best_momentum")
def for_the_usual_step() -> str:
    """The step is yours to choose too. Is the condition tight at both ends of the spectrum?"""
    return "(1 - sqrt(mu/L))**2"


@alternative("best_momentum")
def expanded() -> str:
    return r"\frac{L + \mu - 2\sqrt{L \mu}}{L + \mu + 2\sqrt{L \mu}}"


overshoot = (3.89, 0.95)


@mistake("overshoot")
def diverges() -> tuple[float, float]:
    """The iterates grow, but do they come back? Find the steps at which a root leaves the unit disc."""
    return 4.0, 0.95


@mistake("overshoot")
def only_oscillates() -> tuple[float, float]:
    """Momentum alone only makes the iterates swing. What do they do when both roots are close to -1?"""
    return 1.0, 0.95


@alternative("overshoot")
def double_root_on_the_boundary() -> tuple[float, float]:
    return 1.99**2, 0.99**2


sure_decrease = "eta*(1 - L*eta/2)"


@mistake("sure_decrease")
def for_short_steps() -> str:
    """That holds only for steps up to 1/L, and is not the largest. Keep the step general."""
    return "eta/2"


@mistake("sure_decrease")
def without_the_half() -> str:
    """Look again at the quadratic term in the bound for smooth functions."""
    return "eta*(1 - L*eta)"


@alternative("sure_decrease")
def by_completing_the_square() -> str:
    return r"\frac{1 - (1 - \eta L)^2}{2L}"


convex_rate = model_solution(
    r"""Write $g = \nabla f(w_t)$ and $\Delta_t = f(w_t) - f^*$. The bound for smooth functions, with $w = w_t$ and
    $v = w_{t+1} = w_t - g/L$, gives
    $$\Delta_{t+1} \le \Delta_t - \frac{\|g\|^2}{2L}.$$

    Convexity gives $\langle g, w_t - w^* \rangle \ge \Delta_t$. Expanding the square,
    $$\frac L2 \|w_{t+1} - w^*\|^2 - \frac L2 \|w_t - w^*\|^2 = -\langle g, w_t - w^* \rangle + \frac{\|g\|^2}{2L}
    \le -\Delta_t + \frac{\|g\|^2}{2L}.$$

    By the first inequality the right side is at most $-\Delta_{t+1}$, and also $\Delta_{t+1} \le \Delta_t$. Hence
    $$E_{t+1} - E_t \le (t + 1) \Delta_{t+1} - t \Delta_t - \Delta_{t+1} = t (\Delta_{t+1} - \Delta_t) \le 0.$$

    So $T \Delta_T \le E_T \le E_0 = LR^2/2$, and dividing by $T$ gives the upper bound.
    """,
    rubric=[
        ("Derives the decrease of one step from smoothness", 1),
        ("Expands the squared distance, and bounds the inner product by convexity", 1),
        ("Combines the two, to show that the potential never rises", 1),
        ("Compares the last potential with the first, to get the rate", 1),
    ],
)

slowest_parabola = "L*R**2/(4*T + 2) * (2*T/(2*T + 1))**(2*T)"


@mistake("slowest_parabola")
def iterate_not_squared() -> str:
    """By what factor does one step shrink w, and by what factor does it shrink f?"""
    return "L*R**2/(2*T + 2) * (T/(T + 1))**T"


@mistake("slowest_parabola")
def for_many_steps() -> str:
    """That is how it behaves for large T. The exact maximum is wanted."""
    return "L*R**2/(4*e*T)"


@alternative("slowest_parabola")
def with_powers_apart() -> str:
    return r"\frac{L R^2 (2T)^{2T}}{2 (2T+1)^{2T+1}}"


rate_is_tight = model_solution(
    r"""Take $f(w) = a w^2/2$ with $a = L/(2T + 1)$, and $w_0 = R$. It is convex, its minimiser is 0, and it is
    $L$-smooth because $a \le L$. Each step multiplies $w$ by $1 - a/L$, so the gap after $T$ steps is
    $$\frac{a R^2}{2} \Big(1 - \frac aL\Big)^{2T} = \frac{LR^2}{4T + 2} \Big(1 + \frac1{2T}\Big)^{-2T}.$$

    Since $1 + x \le e^x$, the last factor is at least $1/e$. Since $T \ge 1$, we have $4T + 2 \le 6T$. So the gap is at
    least $LR^2 / (6eT)$, and $6e < 20$.

    There is no contradiction, because the function is chosen after $T$. On one parabola the gap falls by the factor
    $(1 - a/L)^2$ at each step, but this factor tends to 1 as $a$ tends to 0. No geometric rate holds for all of them at
    once, and the theorem is about the worst of them at each $T$.
    """,
    rubric=[
        ("Chooses a function that meets the hypotheses, and finds its gap", 1),
        ("Bounds that gap from below for every T, and not only in the limit", 1),
        ("Explains that the function depends on T, so the geometric rate is not uniform", 1),
    ],
)


def descent_gaps(curvatures: Vector, w0: Vector, steps: int) -> Vector:
    path = w0 * (1 - curvatures / curvatures.max()) ** np.arange(steps + 1)[:, None]
    return path**2 @ curvatures / 2


@mistake(descent_gaps)
def squared_distances(curvatures: Vector, w0: Vector, steps: int) -> Vector:
    """Does each coordinate count equally towards f?"""
    path = w0 * (1 - curvatures / curvatures.max()) ** np.arange(steps + 1)[:, None]
    return (path**2).sum(axis=1) / 2


@mistake(descent_gaps)
def factor_not_squared(curvatures: Vector, w0: Vector, steps: int) -> Vector:
    """If a step halves a coordinate, what does it do to that coordinate's share of f?"""
    return (1 - curvatures / curvatures.max()) ** np.arange(steps + 1)[:, None] @ (curvatures * w0**2) / 2


@alternative(descent_gaps)
def by_descending(curvatures: Vector, w0: Vector, steps: int) -> Vector:
    w, gaps = w0, []
    for _ in range(steps + 1):
        gaps.append(curvatures @ w**2 / 2)
        w = w - curvatures * w / curvatures.max()
    return np.array(gaps)


slow_phase = "1/mu"


@mistake("slow_phase")
def trusts_the_lower_bound() -> str:
    """The lower bound picks a new function for each T. What happens on one function, in a long enough run?"""
    return "for ever"


@mistake("slow_phase")
def as_with_momentum() -> str:
    """Divide μ by ten. How much later does the curve bend?"""
    return "1/sqrt(mu)"
