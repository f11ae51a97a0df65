"""Explains the exceptions whose causes are well known."""

import re
from typing import Any

import numpy as np

from grader.api.diagnoses import Diagnosis

from .cases import set_apart
from .outputs import Output

CAUSES: dict[str, tuple[str, str]] = {
    "python_2": (
        r"NameError: name '(xrange|raw_input|unicode|basestring)'|no attribute '(iteritems|itervalues|has_key)'",
        "That name belongs to Python 2, and your code runs in Python 3.",
    ),
    "old_numpy": (
        r"module 'numpy' has no attribute '(int|float|object|product|asscalar)'|was removed in the NumPy",
        "That name is gone from the version of numpy that runs your code. Look up what replaced it.",
    ),
    "undefined_name": (
        r"raised NameError: name '",
        "Is that name misspelt, or does it come from an import or a helper that is not in what you hand in?",
    ),
    "unset_variable": (
        r"raised UnboundLocalError",
        "That variable is read before it is set. Is it set only further down, or in a loop or branch that did not run?",
    ),
    "none_used": (
        r"raised (TypeError|AttributeError): .*'?NoneType",
        "A value on that line is None. Does it come from a function with no `return`, or one that works in place?",
    ),
    "float_index": (
        r"'(numpy\.)?float\d*' object cannot be interpreted as an integer|indices must be integers.*float"
        r"|arrays used as indices must be of integer|or a single integer, got '(np\.float\d+\()?\d+\.\d",
        "An index or a size is not of an integer type. `/`, `np.floor` and `np.zeros` all give floats.",
    ),
    "integer_array": (
        r"Cannot cast ufunc .* from dtype\('float\d+'\) to dtype\('int",
        "An operation in place, such as `-=`, cannot put floats into an array of integers. Where was that array made?",
    ),
    "array_as_condition": (
        r"truth value of an array with more than one",
        "That line asks whether a whole array is true, as `if`, `and`, `in` and Python's own `max` do with it.",
    ),
    "array_as_number": (
        r"arrays can be converted to Python scalars|setting an array element with a sequence\.$",
        "That line needs one number, but gets an array. Print the shapes of its values.",
    ),
    "singular": (
        r"LinAlgError: Singular matrix",
        "The matrix that you invert or solve with has no inverse on this case. Should it have one?",
    ),
    "past_the_end": (
        r"index ([1-9]\d*) is out of bounds for \w+ \d+ with size \1\b",
        "That index is just past the end, as counting starts at 0. Which length does its range come from?",
    ),
}
"""Each name has a pattern for the error's text, and a hint. The first that matches counts."""
MISMATCH = re.compile(r"not aligned|not be broadcast|not broadcast|mismatch in its core dimension|cannot be multiplied")


def well_known(whole: Output) -> Diagnosis | None:
    """Give a hint if the first wrong case, which is the one that feedback shows, raised a well-known exception."""
    if not whole.wrong or not whole.wrong[0].outcome.raised:
        return None
    first = whole.wrong[0].outcome
    found = next((Diagnosis(name, hint) for name, (text, hint) in CAUSES.items() if re.search(text, first.error)), None)
    if not found and MISMATCH.search(first.error):
        found = Diagnosis("shape_mismatch", _mismatch(first.arguments))
    if found and (contrast := set_apart(whole)):
        return Diagnosis(found.name, f"{found.hint} {contrast.hint}")
    return found


def _mismatch(arguments: dict[str, Any]) -> str:
    arrays = [f"`{name}` has shape {value.shape}" for name, value in arguments.items() if isinstance(value, np.ndarray)]
    given = f" On that case {', '.join(arrays)}." if arrays else ""
    return f"Two arrays on that line do not fit together.{given} Which axis did you mean to match with which?"
