"""What a diagnosis is given, and what it can compare with."""

from grader.judge.evidence import Diagnosis, Evidence, Outcome
from grader.judge.hints import alike, flat, leaves

__all__ = ["Diagnosis", "Evidence", "Outcome", "alike", "flat", "leaves"]
