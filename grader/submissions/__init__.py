"""From what a student hands in to the statements that their process runs. Nothing here runs their code."""

from grader.submissions.beside import read_beside
from grader.submissions.files import read, unpack
from grader.submissions.program import Program, plan
from grader.submissions.text import Cell, cells

__all__ = ["Cell", "Program", "cells", "plan", "read", "read_beside", "unpack"]
