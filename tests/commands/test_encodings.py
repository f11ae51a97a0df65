"""Output in an encoding that lacks some of its characters, as a redirected output has on Windows."""

import os
import subprocess
import sys

import pytest
from basics import RIGHT, SET, changed
from support import write


@pytest.mark.parametrize("encoding", ["cp1252", "koi8-r"])
def test_no_character_becomes_a_question_mark(tmp_path, encoding):
    def printed(*arguments):
        command, env = [sys.executable, "-m", "grader", *arguments], os.environ | {"PYTHONIOENCODING": encoding}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True).stdout.decode(encoding)

    write(tmp_path / "class", {"ada.py": RIGHT, "bo.py": changed("def means(X): raise ValueError('√λ ≤ xᵀx, ř, 李')")})
    summary, feedback = printed("grade", SET, "class", "--out", "out"), printed("check", SET, "class/bo.py")
    assert "#" * 20 in summary and "?" not in summary
    assert "X means" in feedback
    assert "lambda" in feedback and r"x^Tx, r, \u674e" in feedback
