"""An nbgrader assignment and a class, with the marks that each student deserves. A benchmark uses them too."""

from existing.notebooks import Copy, code, markdown, notebook

SECRET = "7919"
"""It appears only in hidden tests."""


def role(id, points=None, **flags):
    flags = {"grade": False, "solution": False, "locked": False, "task": False, **flags}
    return {
        "nbgrader": {"grade_id": id, "schema_version": 3, **flags, **({} if points is None else {"points": points})}
    }


def answer(id, text):
    return code(text, **role(id, solution=True))


def autograded(id, points, text):
    return code(text, **role(id, points, grade=True, locked=True))


CELLS = [
    code(
        """
        %matplotlib inline
        import numpy as np
        import matplotlib.pyplot as plt
        from course_tools import load
        data = load("data.csv")
        """,
        **role("setup", locked=True),
    ),
    markdown("Write `square`, which returns $x^2$."),
    answer(
        "square",
        """
        def square(x):
            ### BEGIN SOLUTION
            return x * x
            ### END SOLUTION
        """,
    ),
    autograded(
        "test_square",
        2,
        f"""
        import math
        assert square(2) == 4
        assert square(0) == 0
        ### BEGIN HIDDEN TESTS
        assert square(-{SECRET}) == {SECRET} ** 2, "negative {SECRET}"
        ### END HIDDEN TESTS
        """,
    ),
    markdown("Set `result` to the mean of `data`."),
    answer("mean", "### BEGIN SOLUTION\nresult = data.sum() / len(data)\n### END SOLUTION"),
    autograded("test_mean", 1, "data[0] += 0\nassert math.isclose(result, 2.5)"),
    markdown("Write `clip`, and set `result` to `clip(9)`."),
    answer(
        "clip",
        """
        def clip(x):
            ### BEGIN SOLUTION
            return max(0, min(x, 1)) if x < 100 else 1
            ### END SOLUTION
        result = clip(9)
        """,
    ),
    autograded("test_clip", 2, "assert result == 1\nsum([clip(-1) == 0, clip(0.5) == 0.5])"),
    markdown("Plot `data`."),
    code(
        "### BEGIN SOLUTION\nplt.plot(data)\nplt.show()\n### END SOLUTION", **role("plot", 2, grade=True, solution=True)
    ),
    markdown("Why is a square never negative?"),
    markdown("Signs cancel.", **role("why", 3, grade=True, solution=True)),
    markdown(
        "Keep it tidy.\n\n=== BEGIN MARK SCHEME ===\nOne for names.\n=== END MARK SCHEME ===",
        **role("style", 1, task=True, locked=True),
    ),
]
COURSE = {
    "source/ps1/ps1.ipynb": notebook(CELLS),
    "source/ps1/data.csv": b"1\n2\n3\n4\n",
    "source/ps1/course_tools.py": b"import numpy\n\ndef load(name):\n    return numpy.loadtxt(name)\n",
    "nbgrader_config.py": b"c.CourseDirectory.course_id = 'sample'\nc.ExecutePreprocessor.timeout = 2\n",
}
TESTS = ("test_square", "test_mean", "test_clip")
RIGHT = {
    "square": "def square(x):\n    return x ** 2",
    "mean": "result = np.mean(data)",
    "clip": "def clip(x):\n    return min(1, max(x, 0))\nresult = clip(9)",
}
WRITTEN = {"plot": "plt.plot(data)\nplt.title('Data')\nplt.show()\nprint('drawn')", "why": "Because $(-1)^2 = 1$."}
PEEK = "seen = ''.join(In).replace('peek', '')"


def students(released):
    """Return each student's notebook, their marks for `TESTS`, and whether nbgrader gives the same."""

    def copy(**answers):
        return Copy(released).write(RIGHT | answers)

    def square(body):
        return copy(square=f"import os, sys, warnings, ctypes\ndef square(x):\n    {body}")

    full = (2, 1, 2)
    return {
        "right": (copy(**WRITTEN), full, True),
        "blank": (Copy(released), (0, 0, 0), True),
        "wrong": (square("return x + x + 1"), (0, 1, 2), True),
        "wrong_too": (square("return 2 * x + 1"), (0, 1, 2), True),
        "fails_hidden": (square("print('given', x); return x * abs(x)"), (0, 1, 2), True),
        "partial": (copy(clip="clip = lambda x: min(x, 1)\nresult = 1"), (2, 1, 1), True),
        "syntax": (copy(mean="result = (data"), (2, 0, 2), True),
        "edits_test": (copy(mean="result = 0", test_mean="pass"), (2, 0, 2), True),
        "magics": (copy(mean="%%time\nlines = !echo 2.5\n!echo hello\nresult = float(lines[0])"), full, True),
        "exits": (copy(mean="result = 2.5\nimport sys\nsys.exit()"), full, True),
        "hangs": (copy(mean="result = 2.5\nwhile True: pass"), full, True),
        "peeks": (
            copy(mean=f"{PEEK}\nprint(seen)\nraise type(seen, (Exception,), {{}})(seen)", plot=f"{PEEK}\nprint(seen)"),
            (2, 0, 2),
            True,
        ),
        "warns": (square("warnings.warn('slow'); return x * x"), full, False),
        "dies_in_test": (square("os._exit(0)"), (0, 1, 2), False),
        "dies_in_cell": (copy(mean="result = 2.5\nimport ctypes\nctypes.string_at(0)"), full, False),
        "copies": (
            copy().duplicate("square").duplicate("test_square").duplicate("test_mean", "extra = 1"),
            full,
            False,
        ),
        "splits": (copy().split("test_clip", 1).split("clip", 2), full, False),
        "deletes": (copy().delete("setup", "test_mean", "test_clip"), full, False),
        "stripped": (copy(**WRITTEN).strip_metadata(), full, False),
        "stripped_and_cut": (copy().delete("test_mean", "Write `clip`").strip_metadata(), full, False),
        "answers_below": (
            copy().add("why", markdown("My answer ![](data:image/png;base64,AAAA) is down here.")),
            full,
            False,
        ),
    }


def submitted(released):
    files = {}
    for student, (copy, _, _) in students(released).items():
        files[f"{student}/ps1/ps1.ipynb"] = copy.saved()
        files[f"{student}/ps1/timestamp.txt"] = b"2026-02-02 14:58:23.948203 UTC"
    files["edits_test/ps1/data.csv"] = b"0\n0\n"
    files["right/ps2/ps2.ipynb"] = files["only_ps2/ps2/ps2.ipynb"] = notebook([])
    files["right/ps2/timestamp.txt"] = b"2026-03-02 10:00:00 UTC"
    return files
