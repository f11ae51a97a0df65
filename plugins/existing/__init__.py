"""The formats of other graders: nbgrader, otter, and suites of pytest or unittest tests.

Their tests run in the same process as the student's code. Each format describes its problems and turns a submission
into steps (`model`). The judge sends those to a confined process one at a time (`running`), where the format's
server performs them (`serving`). They lie in one package so that an autograder carries them together.
"""

from . import nbgrader, otter, suites

__all__ = ["nbgrader", "otter", "suites"]
