"""Which statements the answers need."""

from collections.abc import Collection

from grader.submissions.statement import Statement


def select(
    statements: list[Statement], answers: Collection[str], modules: Collection[str], ordered: bool
) -> set[Statement]:
    return {each for each in statements if "grader.check(" not in each.text}
