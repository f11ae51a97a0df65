"""Answers as students type them, set against one problem's checks."""

import math

import pytest
import sympy

from grader import formula
from grader.api.kinds import Failure


def ask(symbols, **options):
    def answer():
        """A statement."""

    return formula(points=1, symbols=symbols, **options)(answer).kind


def objection(kind, got, expected):
    try:
        kind.require_right(got, expected)
    except Failure as failure:
        return str(failure)
    return ""


def rows(table):
    return [[cell.strip() for cell in line.split(" ; ")] for line in table.strip().splitlines()]


NUMBERS = ask(dict(a=(0.1, 3), b=(0.1, 3), x=(-2, 2), n=range(2, 60), delta=(0, 1), theta=(0, 1), w_0=(1, 2)))
ARRAYS = ask(
    dict(X=formula.matrix("n", "d"), y=formula.vector("n"), w=formula.vector("d"), lam=(0.1, 10))
    | dict(A=formula.matrix("d", "d", "positive definite"), u=formula.vector("d", "unit"))
)

SAME_NUMBER = r"""
    2*x*(x+1) ; 2x(x+1) ; 2 × x² + 2x ; $$2x \cdot \Big(x + 1\Big)$$ ; f(x) = 2x^2 + 2x. ; \boxed{2x\,(1+x)}
    exp(-x) ; e^-x ; e^{-x} ; np.exp(-x) ; \exp\left(-x\right) ; 1/math.e**x ; cosh x − sinh x ; \mathrm{e}^{-x}
    log(n)**2 ; log^2 n ; \ln^2(n) ; \log n \log n ; (log n)² ; \log{\left(n \right)}^{2}
    log(n)/log(2) ; log_2 n ; \log_{2}(n) ; np.log2(n) ; log(n, 2) ; lg n ; log₂ n
    n*log(n) ; nlogn ; n\log n ; log(n^n) ; n^2 log n/n ; n(log 2n - \log2)
    x/2 ; \frac12x ; ½x ; \frac x2 ; .5x ; 5e-1x ; {x \over 2} ; \tfrac{1}{2} x
    sqrt(2*n) ; √(2n) ; \sqrt2\sqrt n ; (2n)^{1/2} ; \sqrt[4]{4n^2} ; (2*n)**0.5
    n*(n-1)/2 ; \binom n2 ; C(n,2) ; {n \choose 2} ; n!/(2(n-2)!) ; \sum_{i=1}^{n-1} i ; sum(i for i in range(n))
    (1 - delta^n)/(1 - delta) ; \sum_{i=0}^{n-1} \delta^i
    (1 - delta)^n ; \sum_{k=0}^n \binom{n}{k} (-\delta)^k
    abs(x) ; |x| ; \left|x\right| ; sqrt(x^2) ; \max\{x, -x\} ; x sign(x) ; (x)_+ + (-x)_+ ; ||x| + |a|| - a
    w_0*theta ; w_{0}\theta ; θw₀ ; w0 theta ; \vartheta w_0
    n ; (n^2 - 4n + 4)/(n - 2) + 2 ; floor(log(3^n)/log(3)) ; (n + 1e200) - 1e200
    n ; n exp(-500n) exp(500n) ; log(1 + exp(99n))/99 - log(1 + exp(-99n))/99
    0 ; sin^2 x + cos^2 x - 1 ; sqrt(log(ab) - log a - log b) ; arccos((a/3)*(3/a))
    max(x - a, 0) ; (x - a)^+ ; [x - a]^{+} ; np.max(x - a, 0) ; x - a if x >= a else 0 ; np.where(x < a, 0, x - a)
    max(x - a, 0) ; (x - a)(x > a) ; (x - a) 1[x > a] ; (x - a)\mathbb{1}_{\{x \ge a\}} ; (x - a) I(a < x)
    max(x - a, 0) ; \begin{cases} x - a, & \text{if } x > a, \\ 0, & \text{otherwise.} \end{cases}
    np.clip(x, -a, a) ; a if x > a, x if -a < x < a, -a otherwise ; x if x < a and x > -a else a sign(x)
    |x| ; \left\{\begin{array}{ll} x & \mbox{for $x > 0$} \\[2pt] -x & x < 0 \end{array}\right.
    n - 2floor(n/2) ; \mathbf{1}[n = 2floor(n/2) + 1] ; 0 if n/2 = floor(n/2) else 1
    a^2 - b^2 ; \begin{vmatrix} a & b \\ b & a \end{vmatrix} ; det(np.array([[a, b], [b, a]])) ; [a, b]'[a, -b]
    [[a, b], [b, a]] ; \begin{pmatrix} a & b \\ b & a \end{pmatrix} ; a I + [[0, b], [b, 0]]
    [[a, 0], [0, b]] ; diag(a, b)
    [a, 2a] ; a\begin{bmatrix} 1 & 2 \end{bmatrix}^\top ; \left(\begin{array}{c} a \\ 2a \end{array}\right)
    log(delta/(1 - delta))/2 ; 1/2 log(delta/(1 - delta)) ; logit(delta)/2
    a b/(n - 1) ; a/(n - 1) b
    w_0^2 ; w^2_0 ; w^{2}_{0}
    1/(1 + e^-x) ; \sigma(x)
    1/n ; B(1, n)
    [a, 2b] ; (a, 2b) ; (a, 2b)^T ; [[a, 2b]] ; [[a], [2b]] ; [[1, 0], [0, 2]] [a, b]^\top
    [[a^2, a b], [a b, b^2]] ; [[a, b]]^T [[a, b]] ; [[a], [b]] [[a, b]]
    [a, b, x] ; \langle a, b, x \rangle
    (0 <= x <= 1) ; \mathbb{1}[x \in [0, 1]] ; (x > 0).float() (x < 1)
    a/b ; n \ge a/b ; R(h, S) \le a/b ; \langle u, v \rangle = a/b ; <u, v> = a/b
    2/(1 + exp(40*n)) ; 1 - tanh(20n) ; 2 - 2sigmoid(40n)
"""
SAME_ARRAY = r"""
    2*X.T@(X@w-y)/n ; 2/n X^T(Xw-y) ; \frac2n X^\top(X\mathbf{w}-\mathbf y) ; (2/n)*X'*(X*w-y) ; 2(Xw-y)ᵀX/n
    X.T@X@w ; X.T.dot(X.dot(w)) ; (X@w)@X ; \sum_{i=1}^n (X_i^T w) X_i ; X^TXw
    w@w ; \|w\|_2^2 ; \|w\|^2_2 ; ||w||^2 ; ‖w‖² ; w'w ; \langle w,w\rangle ; w\cdot w ; \sum_i w_i^2 ; tr(ww^T)
    sum(abs(w)) ; \|w\|_1 ; np.linalg.norm(w, ord=1) ; w' sign(w) ; sum(abs(w[i]) for i in range(d))
    solve(X.T@X + lam*np.eye(d), X.T@y) ; (X^TX+\lambda I)^{-1}X^Ty ; X'(XX' + λI_n)^-1 y
    pinv(X) ; X^+ ; (X'X)^\dagger X' ; X'(XX')^{+}
    trace(X.T@X) ; \|X\|_F^2 ; np.linalg.norm(X, 'fro')**2 ; \operatorname{Tr}(XX^\top) ; \sum_i\sum_j X_{ij}^2
    A ; A^{1/2}A^{1/2} ; A^2 A^{-T} ; (u'u) A
    sum(y) ; 1^T y ; y^T 1 ; 1ᵀy ; \vec{1}^\top y ; \langle 1, y\rangle ; \mathbf{1}_n'y ; Σᵢ yᵢ ; \sum_{i\in[n]} y_i
    X - ones(n) ones(n)' X/n ; X - 1 1^T X/n ; (I - \frac1n\mathbf{1}\mathbf{1}^T)X ; X - ones(n) X.mean(axis=0)'
    tr(A) ; sum_i A_ii ; A.diagonal().sum() ; \sum_{1 \le i \le d} A_{i,i} ; tr(A I_{d \times d})
    w'Aw ; \sum_{i,j} w_i A_ij w_j ; \sum_{i,j=1}^d w_i w_j A_{ij} ; \|w\|_A^2 ; np.sum(np.outer(w, w) * (A @ I))
    sum(w)^2 - w'w ; 2\sum_{i<j} w_i w_j ; \sum_i\sum_{j \ne i} w_i w_j
    \|w\|_\infty ; \max_j |w_j| ; np.max(np.abs(w)) ; max(abs(w[i]) for i in range(X.shape[1]))
    sign(w) ⊙ relu(abs(w) - lam) ; sign(w) ⊙ [|w| - \lambda]_+ ; np.where(abs(w) > lam, w - lam*sign(w), 0)
    sigmoid(w) ⊙ (1 - sigmoid(w)) ; sigmoid(w)(1 - sigmoid(w))
    X' diag(y) X ; (X.T * y) @ X
    w 1[<u, w> < 1] ; w if u'w <= 1 else 0 ; zeros(d) if \langle u, w\rangle > 1 else w
    exp(w)/sum(exp(w)) ; softmax(w) ; exp(w - logsumexp(w))
    tr((A^{1/2} (I + ww') A^{1/2})^{1/2}) ; tr((A (I + ww'))^{1/2})
    A w u' A ; A @ w @ u.T @ A
    tr(A^-1) ; \sum_i A^{-1}_{ii} ; \sum_i (A^{-1})_{ii} ; sum(inv(A)[i, i] for i in range(d)) ; sum_i A^-1_ii
    tr(A^-1) ; tr(A**(-1))
    X'y ; \sum_i X^T_i' y_i ; \sum_j (\sum_i X^T_{ji} y_i) (I_d)_j
    y'Xw ; sum((X @ w)[i] * y[i] for i in range(n)) ; sum(X[:, j] @ y * w[j] for j in range(d)) ; y'[Xw]
    tr(A) ; sum(A[i][i] for i in range(d)) ; sum(A[i, :][i] for i in range(d))
    w_d ; w[-1] ; w[d - 1] ; (w + u)[-1] - u_d
    w'w ; \sum w_i^2 ; \sum (w_j)^2 ; \|w - 0\mathbf{1}\|^2
    \|A\|_F^2 ; np.sum(np.power(A, 2)) ; A.pow(2).sum() ; tr(np.linalg.matrix_power(A, 2)) ; \|np.sqrt(A ⊙ A)\|_F^2
    var(y) n/(n - 1) ; torch.var(y) ; np.var(y, ddof=1) ; np.std(y, ddof=1)**2 ; y.std()**2 n/(n - 1)
    sum(y)^2 ; y @ np.ones((n, n)) @ y
    -sum(y) ; \sum_{i=1}^n -y_i ; -n np.average(y) ; \begin{aligned} s &= -\sum_i y_i \\ &= -1^T y \end{aligned}
    relu(w) ; F.relu(w) ; torch.clamp(w, min=0) ; w.clamp(min=0)
    log(det(A)) ; np.linalg.slogdet(A)[1] ; A.logdet() ; \log\det A
    1/tr(A'A) ; tr(A'A)**-1 ; (tr(A.mm(A)))^{-1} ; \nicefrac{1}{\sum_i \|A_{i,:}\|^2}
    norm(A, 2) ; \lambda_{\max}(A) ; 1/\lambda_{\min}(A^{-1})
"""


@pytest.mark.parametrize(
    ("kind", "forms"), [*((NUMBERS, row) for row in rows(SAME_NUMBER)), *((ARRAYS, row) for row in rows(SAME_ARRAY))]
)
def test_equivalent_forms_pass(kind, forms):
    assert {form: why for form in forms[1:] if (why := objection(kind, form, forms[0]))} == {}


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ("\frac{\theta}{\binom{n}{2}}\times 2", "4 theta/(n(n - 1))"),
        ("\begin{cases} x & x > 0 \\ 0 & \text{else} \\end{cases}", "relu(x)"),
        ("\\left(a\right)\n + b", "a + b"),
        (r"\\frac{a}{b}", "a/b"),
        (1 / 3, "1/3"),
        (math.pi / 4, "arctan(1)"),
        (2, "sqrt(4)"),
    ],
)
def test_what_python_did_to_an_answer_is_undone(got, expected):
    assert not objection(NUMBERS, got, expected)


NEAR_MISSES = """
    a + 1e-300 ; a
    a + exp(-n^2 - 100) ; a
    a cos(1e-100) ; a
    0.3333333333333333 a ; a/3
    min(a, 2.9999) ; a
    max(delta, 0.0001) ; delta
    sqrt(x^2) ; x
    exp(log(x)) ; x
    min(1, 100 delta^2 + 100 theta^2 + 0.9) ; 1
    2 floor(n/2) ; n
    max(n, 3) ; n
    (x > 1.001a) ; (x > a)
    (n >= 37) ; (n > 37)
    a if n != 41 else b ; a
    x if x > 0 ; x
"""


@pytest.mark.parametrize(("got", "expected"), rows(NEAR_MISSES))
def test_a_near_miss_fails(got, expected):
    assert " at a = " in objection(NUMBERS, got, expected)


def test_a_fault_cannot_hide_behind_a_term_that_is_lost():
    assert objection(NUMBERS, "min(a, 2.9) + (1 + 1e-9999 - 1)", "a")
    assert not objection(NUMBERS, "1 - (1 - exp(-n^3))", "exp(-n^3)")


REFUSED = r"""
    1/2n ; `1 / 2 * n` or `1 / (2 * n)`
    x/ab ; `x / a * b` or `x / (a * b)`
    e^2x ; `exp(2) * x` or `exp(2 * x)`
    e^-x^2/2 ; ambiguous
    n^1/2 ; `n^1 / 2` or `n^(1 / 2)`
    log 1/delta ; ambiguous
    log2n ; ambiguous
    √2n ; ambiguous
    2\frac12 ; ambiguous
    1 1/2 ; ambiguous
    y = a = b ; ambiguous
    a^+ ; `pinv(a)` or `relu(a)`
    \log\left(\frac{a}{b}\right)^2 ; ambiguous
    x > a ; is a comparison
    (0,5 a) ; decimals with a point
    a/x, x \ge 0 ; followed by a condition
    a/x for x >= 0 ; followed by a condition
    a b \text{ at } a = 1 ; followed by a condition
    2exp(-n) \le 1 ; is a comparison
    \mathbb{1}_{x \ge 0}(x) ; ambiguous
    [a, b]^T [a, b] ; ambiguous
    \langle 2a, -3b \rangle ; ambiguous
    [[a, b], [a]] ; one length
    \int_0^1 x dx ; integral
    a + C ; `C` is not a symbol
    Delta ; `Delta` is not a symbol of this problem. Did you mean `delta`?
    beta ; `beta` is not a symbol
    a \pm b ; `\pm` is not a symbol
    x_1 ; `x_1` is not a symbol
    __import__('os').system('true') ; is not a symbol
    (a + b ; `(` is never closed
    a + ; missing after `+`
    0,5 ; a point for decimals
    O(n) ; exact formula
    log(-a) ; no real value
    9**9**9**9 ; too large
    ((n!)!)! ; too large
    \sum_{i=1}^{10^9} i ; too large
    1e999999999 ; too large
    \sum_{i=1}^\infty 2^{-i} ; closed form
"""
TOO_MUCH = [("a" + " " * 2000, "2000"), ("(" * 99 + "a" + ")" * 99, "30 deep"), ("a+" * 150 + "a", "100 operations")]


@pytest.mark.parametrize(("got", "message"), [*rows(REFUSED), *TOO_MUCH, (None, "in quotes"), (True, "in quotes")])
def test_the_public_check_names_what_it_refuses(got, message):
    with pytest.raises(Failure) as failure:
        NUMBERS.require_readable(got)
    assert message in str(failure.value)


@pytest.mark.parametrize(
    ("got", "message"),
    [
        *((got, "ambiguous") for got in ("A*A", "w @ w.T", "||A||", "np.max(w, 0)", "sign(w)(|w| - lam)_+", "1^T 1")),
        *((got, "ambiguous") for got in (r"\sum (y - Xw)^2", r"\sum_i A^2_{ii}", "pow(A, 2)", "tr(A'A)^{-1}")),
        *((got, "solve(A, b)") for got in (r"(X'*X) \ (X'*y)", r"(X'*X)\(X'*y)", r"A\w")),
        ("y_{(n)}", "order statistic"),
        ("A + lam", "write I"),
        ("Xy", "n×d"),
        ("sign(w_i)", "leave the index out"),
    ],
)
def test_arrays_that_do_not_fit_are_named(got, message):
    assert message in objection(ARRAYS, got, "A")


@pytest.mark.parametrize(
    ("options", "expected", "right", "wrong"),
    [
        (dict(up_to="scale"), "d/n", ["pi d/n", "O(d/n)"], ["-d/n", "1/n", "d/n + 1e-40", "0"]),
        (dict(up_to="shift"), "log(n)", ["log(7n)", "log n"], ["2 log(n)", "log(nd)"]),
        (
            dict(rate="n"),
            "sqrt(d log(n)/n)",
            ["sqrt((1000 + log n)/n) + 1/n", r"\mathcal{O}(\sqrt{\log n/n})", "sqrt(log n)(sqrt(n + 1) - sqrt(n))"],
            ["1/sqrt(n)", "sqrt(log(n)/n) log(log(n + 9))", "sqrt(log(n)/n) + 1e-9", "-sqrt(log(n)/n)", "2^-n"],
        ),
        (dict(rate="n"), "binom(2n, n)", ["4^n/sqrt(n)"], ["4^n"]),
        (dict(rate=["d", "1/eps"]), "d log(3/eps)", ["(d + 1) log(1 + 2/eps)"], ["d/eps", "d + log(1/eps)"]),
        (dict(rate=["n", "d"], where="d <= n"), "sqrt(d/n)", ["sqrt(d/n) + d/n", "C sqrt(d/n)"], ["1/sqrt(n)"]),
        (dict(rate=["n", "d"], where="2d <= n"), "d log(e n/d)", ["O_p(d log(n/d))"], ["d log(n)"]),
        (dict(rate=["n", "d"], where="20d <= n"), "d log(e n/d)", ["O(d) + O(d log(n/d))"], ["d log(n)"]),
        (dict(rate=["n", "1/eps"]), "eps^4 + 1/(n eps)", ["max(eps^4, 2/(n eps))"], ["eps^2 + 1/(n eps)"]),
        (dict(rate=["n", "d"]), "d^-40 + d/n", ["(d + 1)^-40 + (d + 9)/n"], ["d^-39 + d/n"]),
        (dict(rate=["n", "d"]), "1/d + 1/log(n)", ["1/min(d + sqrt(d), log(2n))"], ["1/d^2 + 1/log(n)"]),
        (dict(rate=["n", "1/eps"]), "(11 + log(1/eps))/n", ["(22 + log(2/eps))/n", "max(11, log(1/eps))/n"], ["11/n"]),
        (
            dict(rate="n"),
            "sqrt((log(log(2n)) + log(1/eps))/n)",
            ["sqrt(log(log(2n))/n) + sqrt(log(1/eps)/n)", "sqrt(log(d log2(2n)/eps)/n) + 40/sqrt(n)"],
            ["sqrt(log(1/eps)/n)", "log(log(2n))/sqrt(n)", "sqrt(log(n/eps)/n)", "sqrt(log(log(log(20n))/eps)/n)"],
        ),
        (dict(rate="n"), "sqrt(log(n))", ["sqrt(log(n)) + log(n)^(1/4)"], ["sqrt(log(n)) log(log(log(n + 20)))"]),
        (dict(up_to="shift"), "log(n)", [r"\log n + \text{const.}"], []),
        (dict(up_to="shift", fixed="n"), "n log(eps)", ["(n/2) log(2 pi eps^2) + const"], ["log(eps)", "n log(d eps)"]),
        (dict(up_to="scale", fixed=["n", "d"]), "eps", ["eps d/n"], ["-eps n", "eps^2"]),
        (dict(where="d <= n - 2"), "n - d", ["max(n - d, 2)"], ["max(n - d, 3)"]),
        (dict(forbid=["sum"]), "n(n + 1)/2", ["binom(n + 1, 2)"], [r"\sum_{i=1}^n i"]),
    ],
)
def test_an_author_chooses_what_counts(options, expected, right, wrong):
    kind = ask(dict(n=range(2, 100), d=range(1, 30), eps=(0, 1)), **options)
    assert [got for got in right + wrong if not objection(kind, got, expected)] == right


@pytest.mark.parametrize(
    ("kind", "forms"), [*((NUMBERS, row) for row in rows(SAME_NUMBER)), *((ARRAYS, row) for row in rows(SAME_ARRAY))]
)
def test_the_reading_that_is_shown_can_be_handed_in(kind, forms):
    shown = {variant.answer for form in forms for variant in kind.variants(None, form)} - {...}
    assert {text: why for text in shown if (why := objection(kind, text, forms[0]))} == {}


def test_a_symbol_has_the_spellings_that_books_give_it():
    kind = ask(dict(k_star=(0, 1), ell=(1, 2), lam=(1, 2)))
    forms = [r"k_* \ell \lambda", r"k_{\ast} ℓ λ", "lambda_*k^* ell"]
    assert [objection(kind, form, "k_star ell lam") for form in forms] == [""] * 3


def test_a_sympy_matrix_or_piecewise_is_read():
    a, x = sympy.symbols("a x")
    assert not objection(NUMBERS, sympy.Piecewise((x - a, (x > a) & (a > 0)), (0, True)), "relu(x - a)")
    assert not objection(NUMBERS, sympy.hessian(a * x**2, (a, x)), "[[0, 2x], [2x, 2a]]")


def test_a_defined_symbol_and_a_rank_hold_exactly():
    kind = ask(dict(mu=(0.1, 1), L=(1, 10), kappa="L/mu", X=formula.matrix(4, 3, rank=2)))
    assert not objection(kind, "(kappa - 1)/(kappa + 1) * tr(X^+ X)", "2(L - mu)/(L + mu)")
    assert "no real value" in objection(kind, "tr((X'X)^-1)", "L")


def test_a_rank_that_is_a_symbol_is_the_rank_whatever_the_shape():
    kind = ask(dict(X=formula.matrix("n", "d", rank="k")))
    assert not objection(kind, "k", "tr(X^+ X)")
    assert objection(kind, "min(n, d)", "tr(X^+ X)")


def test_a_projection_of_any_rank_can_be_subtracted_from_the_identity():
    kind = ask(dict(X=formula.matrix("n", "d", rank="k"), w=formula.vector("d")))
    expected = "norm(w - pinv(X) @ X @ w)**2 + tr(pinv(X)' pinv(X))"
    assert not objection(kind, r"\|(I - X^+ X) w\|^2 + \|X^+\|_F^2", expected)
    assert not objection(kind, "w' (I - X^+ X) w + tr((X'X)^+)", expected)
    assert objection(kind, "w' (I - X^+ (X + 1e-90 X)) w + tr((X'X)^+)", expected)


def test_a_symbol_named_t_is_a_power_of_a_number_and_transposes_a_vector():
    kind = ask(dict(T=range(2, 9), eta=(0, 1), w=formula.vector("d"), A=formula.matrix("d", "d")))
    assert not objection(kind, "(1 - eta)^T w^T w", "pow(1 - eta, T) ||w||^2")
    assert "ambiguous" in objection(kind, "A^T w", "A' w")


DIAGNOSES = """
    a/(a + b)^2 ; a factor of `1/n`
    2a/(n(a + b)^2) ; a factor of `1/2`
    -a/(n(a + b)^2) ; the wrong sign
    a/(n(a - b)^2) ; one sign changed
    n(a + b)^2/a ; reciprocal
    1.0001a/(n(a + b)^2) ; nearly right
    1/(na) ; depends on `b`
"""


@pytest.mark.parametrize(("got", "hint"), rows(DIAGNOSES))
def test_a_wrong_formula_is_diagnosed(got, hint):
    assert hint in NUMBERS.explain(got, "a/(n(a + b)^2)", {}).hint


def test_equivalent_wrong_formulas_share_a_group():
    groups = [NUMBERS.explain(got, "a", {}).group for got in ("(a + b)^2", "a^2 + 2ab + b^2", "(a + b)^2 + 1e-4")]
    assert groups[0] == groups[1] != groups[2]


@pytest.mark.parametrize(
    ("symbols", "options", "message"),
    [
        (dict(a=(1, 0)), {}, "low, high"),
        ({"a b": (0, 1)}, {}, "cannot be a symbol"),
        (dict(n=range(1, 100), w=formula.vector("n")), {}, "size of an array"),
        (dict(lam=(0, 1), lamb=(0, 1)), {}, "one symbol"),
        (dict(a=(0, 1)), dict(rate="n"), "rate names n"),
        (dict(a=(0, 1)), dict(where="a < c"), "`c` is not a symbol"),
        (dict(a=(0, 1)), dict(up_to="sign"), "scale"),
        (dict(a=(0, 1)), dict(fixed="a"), "goes with up_to"),
        (dict(a=(0, 1), b=(0, 1)), dict(rate="a", where="a < b"), "do not hold as a grows"),
    ],
)
def test_a_slip_in_a_declaration_is_refused(symbols, options, message):
    with pytest.raises(ValueError, match=message):
        ask(symbols, **options)
