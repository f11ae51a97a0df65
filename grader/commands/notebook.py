"""What students call from Python: `grader.check()` on live definitions, and `grader.case()`."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from runpy import run_path
from typing import Any

import click
import numpy as np

from grader.base.errors import GraderError
from grader.base.plan import SavedAnswer, SavedFile
from grader.base.results import ProblemResult
from grader.judge.grading import examine, total_result
from grader.judge.numerics import safe_numerics
from grader.judge.planning import starter_of, without_scaffolds
from grader.judge.recording import open_key
from grader.judge.trusted import TrustedAnswers
from grader.judge.written import unanswered
from grader.runtime.loader import Missing, saved_value
from grader.sets import guess
from grader.sets.loading import ProblemSet, load
from grader.sets.locate import locate
from grader.sets.oracle import Oracle
from grader.sets.saved import saved_files
from grader.sets.shipped import shipped_code
from grader.submissions import Cell, parse
from grader.values.wire import pack, unpack
from grader.views.terminal import coloured


def check(problem_set: str | None = None, *problems: str) -> None:
    """Check the answers that are defined where this is called, and print the result.

    Name some problems to check only those. The set's name can be left out when it is the only one installed.
    """
    namespace = sys._getframe(1).f_globals
    path = _locate(problem_set) if problem_set else guess.for_names(namespace)
    with shipped_code(path) as is_another:
        if is_another:  # The other copy too looks for the answers among its caller's globals.
            call = partial(import_module("grader").check, str(path), *problems)
            eval("call()", namespace, {"call": call})
            return
    loaded = load(path)
    chosen = [_problem(loaded, name) for name in problems or loaded.problems]
    defined = {name: value for name, value in namespace.items() if not name.startswith("_")}
    notes, unread = [], {}
    for problem in chosen:
        if problem.kind.by_hand:  # a Markdown cell cannot be seen from here
            defined.setdefault(problem.name, "See the saved file.")
        elif problem.kind.saved:
            defined.pop(problem.name, None)
            try:
                defined[problem.name] = _saved(saved_files(loaded.problems)[problem.name])
            except Missing as missing:
                unread[problem.name] = unanswered(problem, str(missing))
        elif problem.file and Path(problem.file).is_file():
            defined.pop(problem.name, None)
            try:
                defined |= {name: value for name, value in _run(problem.file).items() if name == problem.name}
            except Exception as error:
                notes.append(f"{problem.file} could not be run: {type(error).__name__}: {error}")
    with safe_numerics(), _random_state_kept():
        answers = TrustedAnswers(defined, watched=True)
        results = examine(open_key(loaded), answers, chosen) | unread
    # The source of a live answer leaves out its variables, so one that earns anything may have been completed there.
    untouched = [name for name, result in results.items() if not result.score and _is_scaffold(loaded, name, answers)]
    results = without_scaffolds(loaded, results, untouched)
    last_step = "run `grader check` on the saved file"
    if "google.colab" in sys.modules:  # There the notebook is not on disk.
        last_step = "download this notebook, upload that file in the Files pane, and run `!grader check` on it"
    reminder = (
        f"This checked your live definitions, with the handout stamped {loaded.stamp}. Before you hand in, {last_step}."
    )
    click.echo(
        coloured(total_result(loaded, results, [*dict.fromkeys(notes), reminder], answers.source)),
        color=True if "get_ipython" in namespace else None,
    )
    if "get_ipython" in namespace and hasattr(namespace["get_ipython"](), "kernel"):
        _typeset_readings(results)


def _saved(file: SavedFile) -> Any:
    return saved_value(SavedAnswer(file, Path(file.name).read_bytes() if Path(file.name).is_file() else None))


def _is_scaffold(loaded: ProblemSet, name: str, answers: TrustedAnswers) -> bool:
    starter = starter_of(loaded)
    statements = parse.statements([Cell("", None, answers.source(name))]) if name in starter.names else []
    return starter.is_untouched(name, statements, loaded.problems)


def _typeset_readings(results: dict[str, ProblemResult]) -> None:
    from IPython.display import Markdown, display

    for name, result in results.items():
        if result.reading:
            display(Markdown(rf"`{name}` was read as $\displaystyle {result.reading.latex}$"))


def _locate(problem_set: str) -> Path:
    return guess.candidates().get(problem_set) or locate(problem_set)


def _run(file: str) -> dict[str, Any]:
    """Return what a file defines as it is now, with its folder as the package of its relative imports."""
    return run_path(file, run_name=".".join(Path(file).with_suffix("").parts))


def case(problem_set: str, problem: str, check: str, number: int) -> dict[str, Any]:
    """Return the arguments of a public case, in order: call your answer with `*case.values()`."""
    with shipped_code(path := _locate(problem_set)) as is_another:
        if is_another:
            return import_module("grader").case(str(path), problem, check, number)
    loaded = load(path)
    asked = _problem(loaded, problem)
    checks = [each for each in asked.checks if each.name == check and not each.staff]
    cases = open_key(loaded).cases(asked, checks[0], False) if checks else []
    if not 1 <= number <= len(cases):
        raise GraderError(f"{problem} has no public check {check!r} with a case {number}.")
    drawn = cases[number - 1]
    arguments = {name: asked.argument(name, value) for name, value in drawn.arguments.items()}
    return {name: _writable(value) for name, value in (arguments or drawn.values).items()}


def _writable(value: Any) -> Any:
    """Return a case's value as an answer gets it."""
    if isinstance(value, Oracle):
        return lambda *arguments, **named: value(*value.admit(*unpack(pack([list(arguments), named]))))
    if callable(value):  # It is a default of the stub.
        return value
    tensor = lambda tag, array: import_module("torch").as_tensor(array)  # noqa: E731
    return unpack(pack(value, lambda part: ["tensor", part.array]), tensor, copy=True)


def _problem(loaded: ProblemSet, name: str) -> Any:
    if name not in loaded.problems:
        raise GraderError(f"{loaded.name} has no problem {name!r}; it has {', '.join(loaded.problems)}.")
    return loaded.problems[name]


@contextmanager
def _random_state_kept() -> Iterator[None]:
    """Restore the random generators afterwards.

    Checks seed the generators that the student's own experiments go on to use.
    """
    torch = sys.modules.get("torch")
    entropy = vars(np.random.bit_generator)["randbits"]
    states = random.getstate(), np.random.get_state(), torch.get_rng_state() if torch else None
    try:
        yield
    finally:
        vars(np.random.bit_generator)["randbits"] = entropy
        random.setstate(states[0])
        np.random.set_state(states[1])
        if torch:
            torch.set_rng_state(states[2])
