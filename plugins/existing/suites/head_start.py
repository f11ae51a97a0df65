"""Does once, in the template, what pytest would otherwise do at its start in every student's process."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import _pytest.config
import pytest

from .session import WITHOUT_UNUSED, arguments

_FIRST_SUITE = """\
import unittest, pytest
@pytest.mark.parametrize("x", [1, 2])
def test_first(x):
    assert [x] == [1]
class First(unittest.TestCase):
    def test_first(self):
        self.assertEqual(1, 2)
"""


def run_a_suite() -> None:
    """Have pytest import and compile all that it needs for passing and failing tests."""
    path, sys.dont_write_bytecode = list(sys.path), True
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_first_suite.py").write_text(_FIRST_SUITE)
        pytest.main([*WITHOUT_UNUSED, *arguments("", []), folder])
    sys.path[:] = path
    del sys.modules["test_first_suite"]


def hide_all_but_hooks_and_fixtures() -> None:
    """pytest examines all that `dir` lists in its own modules. Listing less saves 7 ms for each student."""
    markers = ("_pytestfixturefunction", "_fixture_function_marker")
    for module in [module for name, module in sys.modules.items() if name.startswith("_pytest.")]:
        fixtures = [name for name, value in vars(module).items() if any(hasattr(value, each) for each in markers)]
        hooks = [name for name in vars(module) if name.startswith("pytest_")]
        vars(module)["__dir__"] = [*hooks, *fixtures].copy


def build_config() -> None:
    """Register pytest's own plugins now, for its next start to take over. That saves another 10 ms."""
    build = _pytest.config.get_config
    config = build(WITHOUT_UNUSED)

    def take_over(args: Any = None, plugins: Any = None, **options: Any) -> pytest.Config:
        _pytest.config.get_config = build
        config.invocation_params = config.InvocationParams(args=args, plugins=plugins, dir=Path.cwd())
        return config

    _pytest.config.get_config = take_over
