"""What a type of value is made with. Student processes import this too."""

from grader.base.errors import Failure
from grader.values.remarks import note
from grader.values.text import describe, show
from grader.values.types import Close, ValueType

__all__ = ["Close", "Failure", "ValueType", "describe", "note", "show"]
