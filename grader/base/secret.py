"""The seed of the secret cases, as staff keep it in a file."""

from pathlib import Path

from grader.base.errors import GraderError

SHORTEST_SECRET = 8


def read_secret(path: Path) -> str:
    secret = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if len(secret) < SHORTEST_SECRET or not secret.isprintable() or "\ufffd" in secret:
        raise GraderError(
            f"{path} is not a secret: that is one line of UTF-8 text with at least {SHORTEST_SECRET} "
            f"characters, like the secret.txt of a graded folder."
        )
    return secret
