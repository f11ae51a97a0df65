"""A homework with proofs and a plot, and a class that hands it in in every way."""

from handed_in import archive, markdown, notebook
from paper import BLUE, GREEN, RED, encoded, photo, picture, plotted, scan, typed_pdf
from support import grade, write

SET = r'''
    """Week 5."""
    from grader import value, written

    @value(points=1)
    def dimension() -> int:
        """The VC dimension of intervals."""

    @written(points=4)
    def union_bound():
        r"""Prove that $\Pr[\exists h: |R(h) - \hat R(h)| > \epsilon] \le 2|H| e^{-2n\epsilon^2}$."""

    @written(points=2)
    def curve():
        """Plot the bound against $n$."""
'''
CODE = "dimension = 2\n"
PROOF = r"""$\newcommand{\E}{\mathbb E}$ Fix $h$, so that \(\E \hat R(h) = R(h)\). By Hoeffding,
$$
-\log \Pr[\hat R - R > \epsilon] \ge 2n\epsilon^2 \tag{H}
$$
1. Sum over $h \in H$:
\begin{align}
\Pr\Big[\bigcup_{h} A_h\Big] &\le \sum_h \Pr[A_h] + a \cos\theta - a\cos\theta \\
&\le 2|H| e^{-2n\epsilon^2} + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0
\end{align}
2. Then $\oops{x_1 * y}$ is done.
"""
TEX = r"""\documentclass{article}
\newcommand{\eps}{\varepsilon} % short
\begin{document}
\section*{Problem 1} It is in my code.
\section*{Problem 2}
\begin{proof} We \emph{sum} \[ \sum_h e^{-2n\eps^2}. \] \end{proof}
\end{document}
"""
PDF = typed_pdf(["Homework 5", "Problem 1"], ["More of it."], [*["The end."] * 6, "Problem 2"], ["Problem 3"])
CLASS = {
    "ada/hw.py": CODE,
    "ada/ada_quill.pdf": PDF,
    "bo.HEIC": photo("HEIF"),
    "cy.ipynb": notebook(
        CODE,
        markdown("**Answer: union_bound**"),
        markdown(PROOF),
        markdown(f"![sketch](data:image/png;base64,{encoded(picture(BLUE))})"),
        markdown("## 3. `curve` (2 points)"),
        markdown("**Answer: curve**"),
        plotted("plt.plot(n, bound)", picture(GREEN)),
    ),
    "di.pdf": scan(RED, GREEN, BLUE),
    "ed.zip": archive({"hw.py": CODE, "hw.tex": TEX}),
    "flo.zip": archive({"hw.py": CODE, "a.pdf": b"%PDF-1.5 cut short", "b.png": b"\x89PNG", "c.png": picture(RED)}),
    "gus.ipynb": notebook(CODE, markdown("I ran out of time, but $x^2$."), markdown("**Answer: union_bound**")),
    "hal.py": "dimension = ...\nunion_bound = ''\ncurve = ''\n",
}


def graded(folder):
    """Grade the class, and return the folder of results."""
    files = {"problems/hw.py": SET, "reference/hw.py": CODE} | {f"class/{name}": data for name, data in CLASS.items()}
    write(folder, files)
    grade(folder / "problems/hw.py", folder / "class", folder / "out", "--jobs", 1)
    return folder / "out"
