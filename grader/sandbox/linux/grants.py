"""Which files student code may read: the Python installation and the system's libraries."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from glob import escape, glob
from pathlib import Path

from grader.sandbox.linux.landlock import LIST, READ

_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /usr/local/lib64
    /usr/share/fonts /usr/local/share/fonts /usr/share/fontconfig /etc/fonts /usr/share/matplotlib
    /usr/share/zoneinfo /etc/localtime /etc/ld.so.cache /etc/mime.types /dev/random /dev/urandom
    /sys/devices/system/cpu /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu
""".split()  # noqa: SIM905


def readable(hidden: list[str]) -> dict[str, int]:
    """Return Landlock rights by path. A granted folder inside a hidden one stays granted, or Python would not work."""
    secrets = set(hidden)
    holders = {str(parent) for path in secrets if os.path.lexists(path) for parent in Path(path).parents}
    grants: dict[str, int] = {}

    def grant(path: str) -> None:
        # Landlock cannot deny, so a folder that holds a secret is granted entry by entry.
        if path in secrets:
            return
        grants[path] = LIST if path in holders else READ
        if path in holders:
            for entry in os.scandir(path):
                if not entry.is_symlink():
                    grant(entry.path)

    paths = {os.path.realpath(path) for path in (*_SYSTEM, *_python()) if os.path.exists(path)}
    for path in sorted(paths):
        if not _covered(path, grants):
            grant(path)
    return {**{entry: LIST for entry in sys.path if _records(entry)}, **grants}


def _covered(path: str, grants: dict[str, int]) -> bool:
    while path != "/" and grants.get(path) != READ:
        path = os.path.dirname(path)
    return path != "/"


def _python() -> Iterator[str]:
    """Never a whole prefix, nor a whole folder of PYTHONPATH: either may be where the user works."""
    yield sys.executable
    yield sysconfig.get_path("stdlib")
    for prefix in (sys.prefix, sys.base_prefix):
        yield from (f"{prefix}/{name}" for name in ("lib", "lib64", "pyvenv.cfg", "share/zoneinfo"))
    for entry in os.environ.get("LD_LIBRARY_PATH", "").split(":"):
        if os.path.isabs(entry) and Path(entry).name in ("lib", "lib64"):
            yield entry
    for entry in sys.path:
        if _is_site(entry):
            yield entry
        for record in _records(entry):
            tops = {line.split(",")[0].split("/")[0] for line in Path(record).read_text().splitlines()}
            yield from (f"{entry}/{top}" for top in tops - {"", ".", ".."})
    # Editable installs and trees of links lie elsewhere.
    for name, module in list(sys.modules.items()):
        if "." not in name and (spec := getattr(module, "__spec__", None)) and spec.has_location:
            file = os.path.realpath(spec.origin)
            yield os.path.dirname(file) if spec.submodule_search_locations else file


def _is_site(entry: str) -> bool:
    return os.path.basename(entry) in ("site-packages", "dist-packages")


def _records(entry: str) -> list[str]:
    """Return the lists of files that `pip install --target` left in a folder."""
    return [] if _is_site(entry) else glob(f"{escape(entry)}/*.dist-info/RECORD")
