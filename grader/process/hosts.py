"""What this machine can confine."""


def require_confinement() -> None:
    """Raise `GraderError` unless student code can be confined here."""
