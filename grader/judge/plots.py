"""Draws a set's plots from a student's answers, on public cases alone."""

import io
from base64 import b64encode
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from grader.judge.answers import Answers, Reply
from grader.judge.borrowing import borrowing_caption
from grader.judge.hints import flat, leaves
from grader.judge.key import Key
from grader.judge.trial import Trial
from grader.judge.trusted import TrustedAnswers
from grader.sets.model import Check, Problem

STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.framealpha": 0.85,
    "legend.edgecolor": "none",
}
CACHE_SIZE = 64
_pictures: dict[object, str] = {}
"""Rendering is the slow part, and most of a class gives the same few pictures."""


def draw_plots(trial: Trial) -> Iterator[tuple[str, str]]:
    """Yield the caption and the base64 PNG of each plot that the answer gets through."""
    for plot in trial.problem.plots:
        with rc_context(STYLE):
            try:
                figure, replies = run_plot(trial, plot)
                source = trial.answers.source(trial.problem.name) if "source" in plot.needs else ""
                drawn = plot, source, *map(_sketch, replies)
                borrowed = trial.borrowed[plot.name]
                if drawn not in _pictures or borrowed:  # The replies to borrowed calls are not in the key.
                    if len(_pictures) == CACHE_SIZE:
                        del _pictures[next(iter(_pictures))]
                    _pictures[drawn] = _png(figure)
            except Exception:  # the checks have said what is wrong with the answer
                continue
        _pictures[drawn] = _pictures.pop(drawn)
        yield plot.title + borrowing_caption(borrowed), _pictures[drawn]


def run_plot(trial: Trial, plot: Check) -> tuple[Figure, list[Reply]]:
    """Return a plot's figure, and the replies that went into it."""
    ax = new_axes()
    add_theory(trial.key, trial.problem, plot, ax)
    case = trial.key.cases(trial.problem, plot, False)[-1]
    caller = trial.caller(plot, case)
    trial.answers.allow()
    trial.invoke(plot, case, caller, ax=ax)
    return ax.figure, [*caller.replies, *trial.got.values()]


def new_axes() -> Any:
    return Figure((5.6, 3.6), layout="constrained").subplots()


def add_theory(key: Key, problem: Problem, plot: Check, ax: Any) -> None:
    """Draw what theory predicts. Its trial has only the key's solutions, so nothing of it can come from a student."""
    if plot.theory:
        trial = Trial(key, problem, key.others(problem, own=TrustedAnswers({})))
        case = key.cases(problem, plot, False)[-1]
        trial.invoke(plot.theory, case, trial.caller(plot, case), ax=ax)


def draw_all(key: Key, answers: Answers) -> dict[str, list[tuple[str, str]]]:
    return {name: list(draw_plots(Trial(key, problem, answers))) for name, problem in key.set.problems.items()}


def _sketch(reply: Reply) -> int:
    """Return a hash that is equal only for replies that agree to about six digits."""
    parts = list(leaves([reply.value, reply.arguments, reply.queries]))
    fractions, exponents = np.frexp(flat(parts))
    words = [part if isinstance(part, str) else part.shape for part in parts]
    return hash((np.round(fractions * 2**20).tobytes(), exponents.tobytes(), *words))


def _png(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=150, metadata={"Software": None})
    return b64encode(buffer.getvalue()).decode()
