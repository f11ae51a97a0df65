"""An invented class for the `ridge` set. Each student writes in one of many ways, and some make known mistakes."""

import random
import re
import textwrap

from grader.sets import loading
from grader.sets.starters import scripts

FIRST = "Ada Bruno Chen Dalia Emeka Farah Goran Hana Ivo Jun Kaveh Lena Mateo Nia Oskar Priya Quinn Rosa Sami Tuva"
LAST = "Abara Berg Costa Demir Eze Fischer Gill Haddad Ito Jansen Kim Lindqvist Moreau Novak Okafor Park Rao"

# <a|b> is a free choice, and [right¦slip¦slip] is where a student may go wrong.
WAYS = {
    "ridge": [
        """
        n, d = X.shape
        # Set the gradient to zero: the normal equations.
        $M = <X.T @ X|X.T.dot(X)|np.dot(X.T, X)> + [n * lam¦lam¦lam¦lam¦2 * n * lam¦d * lam] * <np.eye|np.identity>(d)
        return <np.linalg.solve($M, X.T @ y)|np.linalg.inv($M) @ X.T @ y>
        """,
        """
        U, $s, Vt = np.linalg.svd(X, full_matrices=False)
        $f = $s / (<$s**2|$s * $s> + [lam * len(y)¦lam¦lam¦2 * lam * len(y)])
        return <Vt.T @ ($f * (U.T @ y))|Vt.T @ np.diag($f) @ U.T @ y>
        """,
        """
        $k = <len(X)|X.shape[0]|y.size>
        $M = X @ X.T  # the dual form
        return X.T @ np.linalg.solve($M + [$k * lam¦lam¦lam¦lamda] * np.eye($k), y)
        """,
    ],
    "ridge_operator": [
        """
        $M = A.T @ A + [delta * np.eye(A.shape[1])¦delta¦len(A) * delta * np.eye(A.shape[1])]
        return <np.linalg.solve($M, A.T)|np.linalg.inv($M) @ A.T>
        """,
        """
        n, d = <A.shape|np.shape(A)>
        return np.linalg.inv(<A.T @ A|A.T.dot(A)> + delta * np.eye([d¦n])) @ A.T
        """,
    ],
    "pseudoinverse": [
        """
        U, $s, Vt = np.linalg.svd(A, full_matrices=False)
        $k = $s > [rcond * $s.max()¦rcond¦rcond¦1e-10]
        return <(Vt[$k].T / $s[$k]) @ U[:, $k].T|Vt[$k].T @ np.diag(1 / $s[$k]) @ U[:, $k].T>
        """,
        """
        U, $s, Vt = np.linalg.svd(A<, full_matrices=False|>)
        $M = np.zeros(<A.T.shape|A.shape[::-1]>)
        for i in range(<len($s)|$s.size>):
            if $s[i] > [rcond * max($s)¦rcond]:
                $M += np.outer(Vt[i], U[:, i]) / $s[i]
        return $M
        """,
    ],
    "limit_gap": [
        """
        $M = ridge_operator(A, delta) - <pseudoinverse(A, 1e-5)|np.linalg.pinv(A, 1e-5)>
        return np.linalg.norm($M[, 2¦])
        """,
        """
        $s = <np.linalg.svd(A, compute_uv=False)|np.linalg.svd(A)[1]>
        $f = $s[$s > 1e-5 * $s[0]].[min¦max]()
        return delta / <($f * ($f**2 + delta))|($f**3 + delta * $f)>
        """,
    ],
    "least_squares_gd": [
        """
        w = <w0|w0.copy()|np.array(w0)>
        for <_|t> in range([steps¦steps + 1]):
            $f = X.T @ (X @ w - y)[¦ / len(y)]
            w = w - step * $f
        return w
        """,
        """
        w = [w0¦np.zeros_like(w0)]
        while steps<| != 0>:
            w, steps = w + step * (y - X @ w) @ X, steps - 1
        return w
        """,
    ],
    "gd_limit": [
        """
        $M = <pseudoinverse(X, 1e-5)|np.linalg.pinv(X, rcond=1e-5)>
        return [w0 + $M @ (y - X @ w0)¦$M @ y¦$M @ y¦w0 + $M @ y]
        """,
        "return least_squares_gd(X, y, w0, 1 / np.linalg.norm(X<, 2|>) ** 2, 2000)",
    ],
}
WORDS = {"$M": "M G gram mat B", "$s": "s S sigma sv", "$f": "f g coef z", "$k": "k m keep idx"}
STARTER = scripts(loading.load("ridge"))["ridge.py"].decode()


def submission(seed, slips=0.3, **bodies):
    """The starter, filled in. `bodies` gives some answers outright."""
    rng = random.Random(seed)
    text = STARTER
    for name, ways in WAYS.items():
        body = re.sub(r"<([^<>\n]*\|[^<>\n]*)>", lambda m: rng.choice(m[1].split("|")), rng.choice(ways))
        slip = rng.random() < slips
        body = re.sub(
            r"\[((?:[^][\n]|\[1\])*)¦((?:[^][\n]|\[1\])*)\]",
            lambda m, slip=slip: rng.choice(m[0][1:-1].split("¦")[1:]) if slip else m[1].split("¦")[0],
            body,
        )
        for blank, words in WORDS.items():
            body = body.replace(blank, rng.choice(words.split()))
        body = textwrap.indent(textwrap.dedent(bodies.get(name, body)).strip(), "    ")
        text = text.replace("    raise NotImplementedError", body, 1)
    return text


def names(count):
    every = [f"{first} {last}" for first in FIRST.split() for last in LAST.split()]
    random.Random(0).shuffle(every)
    return [every[at % len(every)] + f" {at // len(every) + 1}" * (at >= len(every)) for at in range(count)]


UNUSUAL = dict(
    ridge="""
        rows, cols = len(X), len(X[0])
        stacked = np.vstack([X / rows**0.5, np.diag([lam**0.5 for _ in range(cols)])])
        target = np.concatenate([y / rows**0.5, [0.0] * cols])
        ortho, upper = np.linalg.qr(stacked)
        weights = [0.0] * cols
        for at in reversed(range(cols)):
            weights[at] = (ortho[:, at] @ target - sum(upper[at, j] * weights[j] for j in range(cols))) / upper[at, at]
        return weights
    """,
    least_squares_gd="""
        trail = {0: list(w0)}
        for at in range(1, steps + 1):
            errors = [row @ trail[at - 1] - goal for row, goal in zip(X, y)]
            trail[at] = trail[at - 1] - step * sum(e * row for e, row in zip(errors, X))
        return trail[steps]
    """,
)


def disguised(text):
    """As a copier would hand it in: with other names, comments and spacing."""
    for old, new in dict(rows="n", cols="p", stacked="Z", ortho="Q", upper="R", weights="beta", trail="path").items():
        text = re.sub(rf"\b{old}\b", new, text)
    return text.replace("    target =", "\n    # pad with zeros\n    target =").replace("**0.5", " ** 0.5")
