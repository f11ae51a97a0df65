"""Reading and writing archives."""

import io
from collections.abc import Iterable
from typing import IO


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Return a zip of these (name, content) pairs."""
    buffer = io.BytesIO()
    zip_into(buffer, files)
    return buffer.getvalue()


def zip_into(stream: IO[bytes], files: Iterable[tuple[str, bytes]]) -> None:
    """Write a zip to `stream`. The same files always give the same bytes, and scripts are executable."""
    import zipfile

    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files:
            mode = 0o100755 if content.startswith(b"#!") else 0o100644
            member = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            member.create_system, member.external_attr = 3, mode << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
