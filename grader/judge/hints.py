"""Recognises a wrong answer: as a known mistake, as a constant, or as like another student's."""

import inspect
import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import chain
from typing import Any

import numpy as np

from grader.base.errors import CheckError
from grader.base.results import Behaviour
from grader.judge.key import CheckTrace, Key, KnownMistake
from grader.judge.trial import Trial, Verdict
from grader.sets.model import Problem
from grader.values.forms import numeric
from grader.values.large import blocks, is_large, release_memory
from grader.values.types import as_plain
from grader.values.wire import Remote

NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]\d+)?")
AN_OBJECT = "an object"
"""The leaf that stands for an object which stayed in the student's process."""
RESEMBLANCE = 0.05
"""How far the sizes of two random results may differ. It is several times the noise in a few thousand draws."""


def traces_of(trial: Trial) -> dict[str, CheckTrace]:
    """Return what the answer did in each check, on the cases of the public seed."""
    return {name: _trace(verdict) for name, verdict in trial.verdicts.items()}


def _trace(verdict: Verdict) -> CheckTrace:
    outputs = [reply.fault.label if reply.fault else _output(reply.value) for reply in verdict.replies]
    if verdict.secret or not verdict.case:
        return CheckTrace(outputs)
    figures = [] if verdict.fault else [float(figure) for figure in NUMBER.findall(str(verdict.failure)[:1000])]
    return CheckTrace(outputs, verdict.site, verdict.case.number, figures)


def _output(value: Any) -> list[Any]:
    """Return the leaves of a result. A large one has a digest for its numbers, so it is like only its exact equal."""
    parts = _parts(value)
    if is_large(parts):
        return [repr(_digest(parts)), *_words(parts)]
    return list(map(_converted, parts))


def leaves(value: Any) -> Iterator[Any]:
    """Yield the arrays in a value, without axes of length one, and a word for anything else."""
    return map(_converted, _raw_leaves(value))


def _parts(result: Any) -> list[Any]:
    """Return the raw leaves of a result, after making room for reading it."""
    release_memory()
    return list(_raw_leaves(result))


def _raw_leaves(value: Any) -> Iterator[Any]:
    """Yield the leaves of a value, without copying its arrays or converting them to float64."""
    value = as_plain(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, tuple | list) and not all(type(item) in (int, float, bool) for item in value):
        for item in value[:1000]:
            yield from _raw_leaves(item)
    elif (array := numeric(value, copy=False)) is not None:
        yield array.squeeze()
    else:
        yield AN_OBJECT if isinstance(value, Remote) else repr(value)[:100]


def _converted(leaf: Any) -> Any:
    return leaf if isinstance(leaf, str) else leaf.astype(np.float64)


def _flat_blocks(parts: list[Any]) -> Iterator[Any]:
    """Yield what `flat` returns, a block at a time."""
    release_memory()
    return (block.ravel() for leaf in parts if not isinstance(leaf, str) for (block,) in blocks(leaf))


def _digest(parts: list[Any]) -> str:
    digest = sha256()
    for block in _flat_blocks(parts):
        digest.update(block + 0.0)  # The sum turns -0.0 into 0.0.
    return digest.hexdigest()[:32]


def known_mistakes(key: Key, problem: Problem) -> list[KnownMistake]:
    if problem.name not in key.mistakes:
        known = []
        for mistake in key.set.private[problem.name].mistakes if key.set.private else ():
            trial = Trial(key, problem, key.variant(problem, mistake, watched=True), check_reference=False)
            try:
                for check in problem.checks:
                    trial.run(check, secret=False)
            except CheckError:
                continue
            known.append(
                KnownMistake(mistake.__name__, " ".join(inspect.cleandoc(mistake.__doc__).split()), traces_of(trial))
            )
        key.mistakes[problem.name] = known
    return key.mistakes[problem.name]


def recognise_mistake(trial: Trial, traces: dict[str, CheckTrace]) -> KnownMistake | None:
    """Return the mistake that fails the same checks with the same outputs.

    Where many answers are right, outputs may differ in their signs, their order or their random draws. It is then the
    only mistake that fails in the same places, on the same cases and by as much, with numbers of the same sizes.
    """
    checks = [check for check in trial.problem.checks if check.name in traces]
    if any(traces[check.name].site for check in checks if not check.staff):
        checks = [check for check in checks if not check.staff]  # The hint must be the one that a handout gives.
    failed = [check.name for check in checks if traces[check.name].site]
    if not failed or trial.verdicts[failed[0]].absent:
        return None
    suspects = [
        known
        for known in known_mistakes(trial.key, trial.problem)
        if [check.name for check in checks if known.traces[check.name].site] == failed
    ]
    tolerance = max(trial.problem.tolerance, 1e-3)
    compared = [check.name for check in checks if check.compares and check.name in failed]
    for known in suspects:
        if all(_agree(traces[name], known.traces[name], tolerance) for name in compared or failed):
            return known
    similar = [known for known in suspects if all(_resemble(traces[name], known.traces[name]) for name in failed)]
    return similar[0] if len(similar) == 1 and not compared else None


def _resemble(ours: CheckTrace, theirs: CheckTrace) -> bool:
    if (ours.site, ours.case, len(ours.outputs)) != (theirs.site, theirs.case, len(theirs.outputs)):
        return False
    if len(ours.figures) != len(theirs.figures) or not np.allclose(ours.figures, theirs.figures, RESEMBLANCE, atol=0):
        return False
    for mine, other in zip(ours.outputs, theirs.outputs):
        if isinstance(mine, str) or isinstance(other, str) or _words(mine) != _words(other):
            return False
        a, b = (np.sort(np.abs(np.nan_to_num(flat(output), posinf=0, neginf=0))) for output in (mine, other))
        if a.shape != b.shape or not np.linalg.norm(a - b) <= RESEMBLANCE * np.linalg.norm(b):
            return False
    return True


def _agree(ours: CheckTrace, theirs: CheckTrace, tolerance: float) -> bool:
    if len(ours.outputs) != len(theirs.outputs) or not any(map(_numbers, ours.outputs)):
        return False  # It is no evidence that both raise, or that both return objects.
    for mine, other in zip(ours.outputs, theirs.outputs):
        if isinstance(mine, str) or isinstance(other, str):
            if type(mine) is not type(other):
                return False
        elif not alike(_numbers(mine), _numbers(other), tolerance) or _words(mine) != _words(other):
            return False
    return True


def _numbers(output: Any) -> list[Any]:
    return (
        [leaf for leaf in output if not isinstance(leaf, str) or leaf.startswith("'")]
        if isinstance(output, list)
        else []
    )


def _words(output: list[Any]) -> list[str]:
    return [leaf.casefold() for leaf in output if isinstance(leaf, str)]


def flat(parts: list[Any]) -> Any:
    """Return all the numbers of some leaves, as one vector."""
    return np.concatenate([np.zeros(0), *(np.ravel(leaf) for leaf in parts if not isinstance(leaf, str))])


def alike(ours: list[Any], theirs: list[Any], tolerance: float) -> bool:
    """Say whether two lists of leaves hold the same numbers, and are not finite in the same places."""
    a, b = flat(ours), flat(theirs)
    if a.shape != b.shape or (np.isfinite(a) != (finite := np.isfinite(b))).any():
        return False
    if len(ours) == len(theirs) > 1 and all(np.size(x) == np.size(y) for x, y in zip(ours, theirs)):
        floor = 1e-5 * np.abs(b[finite]).max(initial=0)
        return all(_near(flat([x]), flat([y]), tolerance, floor) for x, y in zip(ours, theirs))
    return _near(a, b, tolerance, 0)


def _near(a: Any, b: Any, tolerance: float, floor: float) -> bool:
    finite = np.isfinite(b)
    return bool(np.abs(a - b)[finite].max(initial=0) <= 3 * tolerance * np.abs(b[finite]).max(initial=floor))


def is_constant(trial: Trial) -> bool:
    """Say whether the answer returned one and the same thing, or one number in any shape, whatever it was given.

    A score depends on this, so it reads every number, even of a large result.
    """
    replies = [reply for verdict in trial.verdicts.values() for reply in verdict.replies if not reply.fault]
    outputs = [_parts(reply.value) for reply in replies]
    if len(outputs) < 3 or any(AN_OBJECT in _words(output) for output in outputs):
        return False
    if any(_words(output) != _words(outputs[0]) for output in outputs):
        return False
    return _hold_one_number(outputs) or _hold_same_numbers(outputs)


def _hold_one_number(outputs: list[list[Any]]) -> bool:
    found = np.zeros(0)
    for block in chain.from_iterable(map(_flat_blocks, outputs)):
        if len(found := np.union1d(found, block)) > 1:
            return False
    return True


def _hold_same_numbers(outputs: list[list[Any]]) -> bool:
    first = _digest(outputs[0])
    has_nan = any(np.isnan(block).any() for block in _flat_blocks(outputs[0]))
    return not has_nan and all(_digest(output) == first for output in outputs[1:])


def behaviour(trial: Trial, traces: dict[str, CheckTrace]) -> Behaviour:
    """Return a few numbers for each wrong output of the first failing check, and the outline of the rest."""
    failed = [name for name, verdict in trial.verdicts.items() if verdict.share < 1]
    outputs = traces[failed[0]].outputs[:12]
    shape = [
        *failed,
        *(out if isinstance(out, str) else f"{flat(out).size}{''.join(_words(out))}" for out in outputs),
    ]
    numbers = []
    for vector in (np.nan_to_num(flat(out), nan=0, posinf=0, neginf=0) for out in outputs if isinstance(out, list)):
        weights = 1.5 + np.cos(np.arange(vector.size))
        numbers += [np.abs(vector) @ weights, (np.abs(vector) + vector / 2) @ weights[::-1]]
    return Behaviour(" ".join(shape)[:1000], tuple(float(f"{min(number, 1e300):.6g}") for number in numbers))
