"""A type of value: fractions travel whole and are compared exactly, where the grader would round them to floats."""

from fractions import Fraction

from grader import hookimpl
from grader.api.values import Failure, ValueType


class ExactFraction(ValueType):
    name = "fraction"
    classes = ["fractions.Fraction"]

    def encode(self, value):
        return value.numerator, value.denominator

    def decode(self, data):
        return Fraction(int(data[0]), int(data[1]))

    def plain(self, data):
        return data[0] / data[1]

    def conform(self, value, what):
        if not isinstance(value, Fraction | int):
            raise Failure(f"{what} should be an exact Fraction.")
        return Fraction(value)

    def compare(self, got, expected, close, what):
        if not isinstance(got, Fraction | int):  # Where no annotation asks for a fraction, a float will do.
            close(got, float(expected), what)
        elif got != expected:
            raise Failure(f"{what} is off by {got - expected}.")

    def show(self, value):
        return f"{value.numerator}/{value.denominator}"


@hookimpl
def grader_values():
    return [ExactFraction()]
