"""Small pieces of English that many messages need."""


def plural(noun: str, count: float) -> str:
    """Return a regular noun in the form that goes with a count, such as "point" for 1 and "points" for 2."""
    return noun if count == 1 else f"{noun}s"


def first_few(items: list[str], most: int) -> str:
    """Join the first items with commas, and end with an ellipsis if there are more."""
    return ", ".join(items if len(items) <= most else [*items[:most], "..."])
