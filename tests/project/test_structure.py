"""The rules of docs/architecture.md that import-linter cannot state."""

import ast
import re
from importlib import import_module

from support import ROOT

import grader


def documented():
    """The names in the plugin reference, by module."""
    names = {"grader": set(grader.__all__)}
    module = None
    for first, second in re.findall(r"(?m)^\|(.*?)\|(.*?)\|", (ROOT / "docs/plugin-api.md").read_text()):
        module = first.strip(" `") or module
        names.setdefault(module, set()).update(re.findall(r"`(\w+)`", second))
    return {module: own for module, own in names.items() if own}


def test_every_documented_name_exists():
    names = documented()
    assert [(m, name) for m, own in names.items() for name in own if not hasattr(import_module(m), name)] == []
    assert set(grader.__all__) <= set(dir(grader)) and len(names) > 5


def test_the_built_in_plugins_import_only_documented_names():
    allowed, others = documented(), []
    for file in (ROOT / "plugins").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and not node.level and node.module.partition(".")[0] == "grader":
                others += [f"{node.module}.{a.name}" for a in node.names if a.name not in allowed.get(node.module, ())]
            elif isinstance(node, ast.Import):
                others += [alias.name for alias in node.names if alias.name.startswith("grader.")]
    assert sorted(set(others) - allowed.keys()) == []


def test_all_sql_is_in_the_store():
    sql = re.compile(r"import sqlite3|\b(SELECT .* FROM|INSERT .*INTO|UPDATE \w+ SET|DELETE FROM)\b")
    files = [file for folder in ("grader", "plugins") for file in (ROOT / folder).rglob("*.py")]
    assert {file.parent.name for file in files if sql.search(file.read_text())} == {"store"}
