"""An otter master notebook and a class, with the marks that each student deserves. A benchmark uses them too."""

from existing.notebooks import Copy, cell, code, markdown, notebook

SECRET = "7919"
"""It appears only in hidden tests."""


def raw(text):
    return cell("raw", text)


def block(name, *cells, settings=""):
    return [raw(f"# BEGIN {name}\n{settings}"), *cells, raw(f"# END {name}")]


def case(ok_format, name, parameters, expression, first_line=""):
    """Return a test cell that requires an expression to be true, in either format."""
    if not ok_format:
        return code(f"{first_line}\ndef {name}({parameters}):\n    assert {expression}\n\n{name}({parameters})")
    shown = {"output_type": "execute_result", "execution_count": 1, "metadata": {}, "data": {"text/plain": "True"}}
    return code(f"{first_line}\n{expression}") | {"execution_count": 1, "outputs": [shown]}


def master(ok_format=True):
    def tests(*cases):
        return block("TESTS", *(case(ok_format, f"test_{at}", *each) for at, each in enumerate(cases)))

    def question(settings, statement, solution, *cases):
        return block(
            "QUESTION",
            markdown(statement),
            *block("SOLUTION", solution),
            *(tests(*cases) if cases else ()),
            settings=settings,
        )

    config = (
        f"files: [data.csv]\ngenerate: {{seed: 42}}\nexport_cell: {{pdf: false}}\ntests: {{ok_format: {ok_format}}}"
    )
    return notebook(
        [
            raw(f"# ASSIGNMENT CONFIG\n{config}"),
            code("import numpy as np\nimport matplotlib.pyplot as plt\ndata = np.loadtxt('data.csv')"),
            *question(
                "name: q1\npoints: 4",
                "Write `square`.",
                code("def square(x):\n    # BEGIN SOLUTION\n    return x * x\n    # END SOLUTION"),
                (
                    "square",
                    "square(2) == 4",
                    '""" # BEGIN TEST CONFIG\npoints: 1\nfailure_message: Try 2.\n""" # END TEST CONFIG',
                ),
                ("square", "square(0) == 0"),
                ("square", f"square(-{SECRET}) == {SECRET} ** 2", "# HIDDEN"),
            ),
            *question(
                "name: q2",
                "Set `result` to the mean of `data`.",
                code("result = float(data.mean()) # SOLUTION\n# the mean"),
                ("result", "result == 2.5"),
            ),
            *question(
                "name: q3\npoints: 2\nall_or_nothing: true",
                "Set `result` to a random draw.",
                code("result = np.random.rand() # SOLUTION\n# the draw"),
                ("result", "isinstance(result, float)"),
                ("result", "round(result, 6) == 0.37454"),
            ),
            *question(
                "name: q4\npoints: 2\nmanual: true", "Plot `data`.", code("plt.plot(data) # SOLUTION\n# the plot")
            ),
            *question(
                "name: q5\npoints: 3\nmanual: true", "Why is a square never negative?", markdown("Signs cancel.")
            ),
        ]
    )


def course(ok_format=True):
    return {"hw1.ipynb": master(ok_format), "data.csv": b"1\n2\n3\n4\n", "grader.yml": b"seconds: 1\n"}


TESTS = ("q1", "q2", "q3")
SQUARE, MEAN, DRAW, PLOT, WHY = "def square", "# the mean", "# the draw", "# the plot", "_Type your answer"
RIGHT = {SQUARE: "def square(x):\n    return x ** 2", MEAN: "result = 2.5", DRAW: "result = np.random.rand()"}
WRITTEN = {PLOT: "plt.plot(data);", WHY: "Because $(-1)^2 = 1$."}
PEEK = """
import gc, linecache
seen = str([each.code for each in gc.get_objects() if type(each).__name__ == "ProgramStep"]) + str(linecache.cache)
raise ValueError(seen[seen.find("square(-") :])
"""


def students(released, ok_format=True):
    """Return each student's notebook, their marks for `TESTS`, and whether otter gives the same."""

    def copy(answers=None):
        return Copy(released).write(RIGHT | (answers or {}))

    def square(body):
        return copy({SQUARE: f"import os\ndef square(x):\n    {body}"})

    full = (4, 1, 2)
    return {
        "right": (copy(WRITTEN), full, True),
        "blank": (Copy(released), (0, 0, 0), True),
        "wrong": (square("return x + 2"), (1, 1, 2), True),
        "fails_hidden": (square("return x * abs(x)"), (2.5, 1, 2), True),
        "prints": (square("print(x); return x * x"), (0, 1, 2) if ok_format else full, True),
        "half_of_all": (copy({DRAW: "result = 0.5"}), (4, 1, 0), True),
        "syntax": (copy({MEAN: "result = ("}), (4, 0, 2), True),
        "checks_again": (copy().add('check("q3")', code('grader.check("q2")')), (4, 0, 2), True),
        "never_checks": (copy().delete('check("q1")', 'check("q2")'), (4, 0, 2), True),
        "ignored": (copy().add("result = 2.5", code("result = 0", tags=["otter_ignore"])), full, True),
        "stripped": (copy(WRITTEN).strip_metadata(), full, True),
        "peeks": (copy({MEAN: PEEK}), (4, 0, 2), True),
        "numpy": (copy({MEAN: "result = data.mean()"}), full, not ok_format),
        "renamed": (copy(), full, False),
        "hangs": (square("while x < 0: pass\n    return x * x"), (2.5, 1, 2), False),
        "dies": (square("return x * x if x else os._exit(1)"), (2.5, 1, 2), False),
    }


def file_name(student):
    return "my work.ipynb" if student == "renamed" else "hw1.ipynb"
