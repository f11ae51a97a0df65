"""What a kind of problem is made with."""

from grader.sets.declare import declare
from grader.sets.kinds import ClassKind, FunctionKind, Kind, Mutation, ValueKind, WrittenKind
from grader.sets.model import Check, Problem
from grader.sets.variants import Variant
from grader.values.remarks import note

__all__ = [
    "Check",
    "ClassKind",
    "FunctionKind",
    "Kind",
    "Mutation",
    "Problem",
    "ValueKind",
    "Variant",
    "WrittenKind",
    "declare",
    "note",
]
