"""What is needed to check work, and show the result, from somewhere other than the `grader` command."""

from grader.judge.attempts import best_attempt
from grader.sandbox import finish_within
from grader.sets.guess import for_file as guess_set
from grader.sets.guess import problem_names_in as guess_problems
from grader.sets.shipped import shipped_code
from grader.submissions import read as read_submission
from grader.views.feedback import details as problem_feedback
from grader.views.feedback import printable
from grader.views.feedback import text as feedback_text

__all__ = [
    "best_attempt",
    "feedback_text",
    "finish_within",
    "guess_problems",
    "guess_set",
    "printable",
    "problem_feedback",
    "read_submission",
    "shipped_code",
]
