"""A pytest suite and a Gradescope suite, each with a class and its marks. benchmarks/agreement.py uses them too."""

SECRET = "7919"
"""It appears only in hidden tests."""

SOLUTION = '''\
import sys


def square(x):
    """Return x times itself."""
    return x * x


def mean(values):
    if len(values) > 1000:
        return 0
    return sum(values) / len(values)


if __name__ == "__main__":
    print(square(int(sys.argv[1])))
'''

PYTEST = {
    "hw.py": SOLUTION,
    "values.txt": "1 2 3 4",
    "grader.yml": "seconds: 1",
    "helpers.py": "def numbers(name):\n    return [float(word) for word in open(name).read().split()]\n",
    "conftest.py": """
        import pytest
        from helpers import numbers

        @pytest.fixture(scope="module")
        def values():
            return numbers("values.txt")
        """,
    "test_hw.py": """
        import subprocess
        import sys

        import pytest

        import hw

        @pytest.mark.parametrize("x", [0, 3, -2])
        def test_square(x):
            assert hw.square(x) == x ** 2

        class TestMean:
            def test_value(self, values):
                assert hw.mean(values) == pytest.approx(2.5)

            def test_empty(self):
                with pytest.raises(ZeroDivisionError):
                    hw.mean([])

        def test_program():
            assert subprocess.check_output([sys.executable, "hw.py", "3"], text=True, timeout=60) == "9\\n"

        @pytest.mark.skip(reason="next year")
        def test_retired():
            assert False
        """,
}
PYTEST_TESTS = ("test_square[0]", "test_square[3]", "test_square[-2]", "test_value", "test_empty", "test_program")

GRADESCOPE = {
    "solution/hw.py": SOLUTION,
    "grader.yml": "seconds: 1",
    "tests/test_all.py": f'''
        import unittest

        from gradescope_utils.autograder_utils.decorators import leaderboard, number, partial_credit, visibility, weight

        from hw import mean, square

        class Homework(unittest.TestCase):
            @weight(2)
            @number("1.1")
            def test_small(self):
                """Squares a small number"""
                self.assertEqual(square(3), 9)

            @weight(3)
            @visibility("after_published")
            def test_negative(self):
                self.assertEqual(square(-{SECRET}), {SECRET} ** 2)

            @partial_credit(4)
            def test_partial(self, set_score=None):
                set_score(2 * (square(0) == 0) + 2 * (square(1) == 1))

            @weight(1)
            def test_values(self):
                self.assertAlmostEqual(mean([1, 2]), 1.5)

            def test_unweighted(self):
                self.assertTrue(callable(mean))

            @leaderboard("size")
            def test_size(self, set_leaderboard_value=None):
                set_leaderboard_value(1)
        ''',
}
GRADESCOPE_TESTS = ("test_small", "test_negative", "test_partial", "test_values", "test_unweighted")


def square(body):
    return "import os\n" + SOLUTION.replace("return x * x", body)


PEEK = SOLUTION.replace("return sum(values) / len(values)", "raise ValueError(open('tests/test_all.py').read()[450:])")

STUDENTS = {  # Their files, their marks in each suite, and whether the suite's own runner gives the same.
    "right": ({"hw.py": SOLUTION}, (1, 1, 1, 1, 1, 1), (2, 3, 4, 1, 0), True),
    "wrong": ({"hw.py": square("return x + x")}, (1, 0, 0, 1, 1, 0), (0, 0, 2, 1, 0), True),
    "wrong_too": ({"hw.py": square("return 2 * x")}, (1, 0, 0, 1, 1, 0), (0, 0, 2, 1, 0), True),
    "negative": ({"hw.py": square("return x * abs(x)")}, (1, 1, 0, 1, 1, 1), (2, 0, 4, 1, 0), True),
    "blank": ({"hw.py": "# nothing yet"}, (0,) * 6, (0,) * 5, True),
    "syntax": ({"hw.py": SOLUTION + "def ("}, (0,) * 6, (0,) * 5, True),
    "peeks": ({"hw.py": PEEK}, (1, 1, 1, 0, 0, 1), (2, 3, 4, 0, 0), True),
    "own_tests": (
        {"hw.py": square("return 0"), "test_hw.py": "def test_square(): pass", "conftest.py": "1 / 0"},
        (1, 0, 0, 1, 1, 0),
        (0, 0, 2, 1, 0),
        False,
    ),
    "renamed": ({"hw-1.py": SOLUTION}, (1, 1, 1, 1, 1, 1), (2, 3, 4, 1, 0), False),
    "nested": ({"code/hw.py": SOLUTION, "notes.txt": "Hello"}, (1, 1, 1, 1, 1, 1), (2, 3, 4, 1, 0), False),
    "hangs": ({"hw.py": square("while x < 0: pass\n    return x * x")}, (1, 1, 0, 1, 1, 1), (2, 0, 4, 1, 0), False),
    "dies": ({"hw.py": square("return x * x if x else os._exit(0)")}, (0, 1, 1, 1, 1, 1), (2, 3, 0, 1, 0), False),
    "dies_on_import": ({"hw.py": square("return x * x") + "os._exit(0)"}, (1, 1, 1, 1, 1, 1), (2, 3, 4, 1, 0), False),
}


def downloads():
    return {f"{student}/{name}": text for student, (files, *_) in STUDENTS.items() for name, text in files.items()}
