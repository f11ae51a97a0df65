"""What a kind of problem is made with."""

from grader.base.errors import Failure
from grader.sets.declare import declare
from grader.sets.kinds import ClassKind, Explanation, FunctionKind, Kind, Mutation, ValueKind, WrittenKind
from grader.sets.model import Check, Problem
from grader.sets.saved import SavedKind
from grader.sets.variants import Must, Variant
from grader.values.remarks import note, show_reading

__all__ = [
    "Check",
    "ClassKind",
    "Explanation",
    "Failure",
    "FunctionKind",
    "Kind",
    "Must",
    "Mutation",
    "Problem",
    "SavedKind",
    "ValueKind",
    "Variant",
    "WrittenKind",
    "declare",
    "note",
    "show_reading",
]
