"""The built-in types of value. None of them imports its library until one of its values arrives."""

from grader import hookimpl
from grader.api.values import ValueType

from .numbers import ExactNumber, NumberType, TorchType
from .tables import DataFrame, Label, Series
from .times import Duration, Moment, PandasDuration, PandasMoment


@hookimpl
def grader_values() -> list[ValueType]:
    times = [Moment(), Duration(), PandasMoment(), PandasDuration()]
    return [ExactNumber(), NumberType(), TorchType(), *times, Series(), DataFrame(), Label()]
