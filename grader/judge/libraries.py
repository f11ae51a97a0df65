"""Tells when an answer failed for want of a library, which is no fault of the student's."""

import re
import sys
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from grader.base.modules import is_missing, provided
from grader.base.results import Result
from grader.judge.runs import Runs
from grader.judge.student import Raised, StudentAnswers
from grader.submissions import Program

NOT_FOUND = re.compile(r"(?:No module named|optional dependency) '(\w{1,60})", re.ASCII)
UNDEFINED = re.compile(r"name '(\w+)' is not defined")
OWN_WORD = (
    r"(my|our|own|hw|homework|assignment|proj|project|lab|part|q|ex|solutions?|answers?|implementations?|functions"
    r"|utils?|utilities|common|main|src|lib|config|constants|models?|data)"
)
OWN_NAME = re.compile(rf"\w*helpers?\d*|({OWN_WORD}\d*_?)+", re.IGNORECASE)
"""What students call their own files. Staff must not be told to install a stranger's package of that name."""
OFTEN_MISSPELT = ("numpy", "scipy", "torch", "matplotlib", "pandas", "sklearn", "random", "itertools", "collections")


def modules_named(error_text: str) -> list[str]:
    """Return the top-level modules that the text of an exception says were not found."""
    return NOT_FOUND.findall(error_text)


def missing_library_result(packages: Iterable[str], disallowed: Collection[str], possible: float) -> Result | None:
    """Return the result for work that failed to import these packages, or None if it is to be graded as it stands.

    The names are shown to the student, so they must not come from a process that has seen a secret case.
    """
    names = sorted({name for name in packages if _is_library_to_install(name, disallowed)})[:10]
    if not names:
        return None
    message = (
        f"An answer needs {' and '.join(names)}, which this machine does not have, so there is no score yet. "
        "Install it, or ask staff whether it is allowed. If it is a file of your own, hand it in."
    )
    return Result("error", None, possible, message=message, missing_modules=names)


def lacked_by(runs: Runs, disallowed: Collection[str]) -> set[str]:
    """Return the absent modules for want of which an answer failed."""
    if not (failed := runs.failed):
        return set()
    # Stand-ins for the libraries that no answer uses keep those out of the evidence.
    answers = max(reversed(runs.completed), key=lambda run: len(run.program.plan.idle_modules))
    program = answers.program
    imported = _missing_for(program, failed)
    lacked = _lacked_at_loading(answers, failed)
    for name in failed:
        if runs.results[name].absent and not program.is_unwritten(name):
            lacked |= _missing_for(program, [name])
    for error in answers.raised:
        blamed = _blamed(error, program, imported) - lacked
        if not error.after_secrets:
            lacked |= blamed
        elif any(_is_library_to_install(name, disallowed) for name in blamed & imported):
            lacked |= imported  # Only the source may choose the names: the process has seen secret cases.
    return lacked


def explanations(packages: Iterable[str], disallowed: Collection[str]) -> list[str]:
    """Say why each of these absent modules is the student's own concern."""
    notes = []
    for name in sorted(filter(is_missing, packages)):
        if name in disallowed:
            notes.append(f"The library {name} is not allowed in this assignment.")
        elif meant := _misspelling_of(name):
            notes.append(f"There is no library {name}. Did you mean {meant}?")
        elif OWN_NAME.fullmatch(name):
            notes.append(f"Your code imports {name}, but {name}.py was not handed in.")
    return notes


def warnings_for(program: Program, answers: Collection[str], required: Iterable[str]) -> list[str]:
    """Warn of the libraries that the answers use here, and that grading is not sure to have."""
    sure = {*sys.stdlib_module_names, *provided(required), "mpl_toolkits", "pylab", "IPython", "grader"}
    others = sorted(name for name in program.libraries(answers) - sure if _may_be_library(name))
    if not others:
        return []
    return [f"Your answers use {' and '.join(others)}, which grading may not have. Ask staff before you rely on that."]


def _is_library_to_install(name: str, disallowed: Collection[str]) -> bool:
    return is_missing(name) and name not in disallowed and _may_be_library(name)


def _may_be_library(name: str) -> bool:
    return not _misspelling_of(name) and not OWN_NAME.fullmatch(name)


def _misspelling_of(name: str) -> str:
    similar = [library for library in OFTEN_MISSPELT if abs(len(library) - len(name)) <= 1 and library != name]
    # A longer name that begins with a library's, such as `torchx`, may be another library.
    similar = [library for library in similar if not name.startswith(library)]
    return next(iter(get_close_matches(name.lower(), similar, 1, 0.8)), "")


def _missing_for(program: Program, names: Collection[str]) -> set[str]:
    return set(filter(is_missing, program.libraries(names)))


def _lacked_at_loading(answers: StudentAnswers, failed: Collection[str]) -> set[str]:
    """Return the modules for want of which a needed statement failed.

    An import alone may serve a branch that never ran.
    """
    program, lacked = answers.program, set()
    needs = program.needs(failed) if answers.report.failures else set()
    for number, each in enumerate(program.submission.statements):
        if each in needs and each.kind != "import" and (failure := answers.report.failures.get(number)):
            lacked |= set(modules_named(failure)) | _missing_for_undefined(failure, program)
    return lacked


def _missing_for_undefined(error_text: str, program: Program) -> set[str]:
    undefined = UNDEFINED.findall(error_text)
    return _missing_for(program, undefined) if undefined else set()


def _blamed(error: Raised, program: Program, imported: set[str]) -> set[str]:
    """Return the absent modules that may be the cause of an exception. The failed answers import `imported`."""
    if error.kind in ("ModuleNotFoundError", "ImportError"):
        return set(modules_named(error.text)) or imported
    if error.kind == "NameError":
        return _missing_for_undefined(error.text, program) & imported
    if error.text.startswith("'NoneType' object"):  # As after `except ImportError: cvxpy = None`.
        return imported
    return set()
