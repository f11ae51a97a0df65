import site
import subprocess
import sys

import pytest


@pytest.fixture
def overlay(tmp_path):
    """The bin folder of a new environment that sees this one's libraries, so that installing is quick."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    [packages] = tmp_path.glob("venv/lib/python*/site-packages")
    (packages / "libraries.pth").write_text(f"import site; [*map(site.addsitedir, {site.getsitepackages()!r})]")
    for name in ("pip", "pytest", "grader"):
        script = tmp_path / "venv/bin" / name
        script.write_text(f'#!/bin/sh\nexec "{script.with_name("python")}" -m {name} "$@"\n')
        script.chmod(0o755)
    return tmp_path / "venv/bin"
