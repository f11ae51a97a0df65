"""The places in which an otter assignment can be found, each read into the same shape."""

import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.api import GraderError

from ..course import files_named, files_under
from ..notebooks.cells import Notebook, read_master
from . import is_autograder, is_master, is_test_file, tests_in
from .master import OtterMaster
from .test_files import TestFile, from_dictionary, read_test_file

CONFIG = "otter_config.json"


@dataclass
class Source:
    tests: dict[str, TestFile]
    """By the name that `check` is given, which is the stem of the file."""
    given: Mapping[str, Path | bytes]
    paths: list[Path]
    """The files that all this was read from."""
    config: dict[str, Any] = field(default_factory=dict)
    master: OtterMaster | None = None
    is_guessed: bool = False
    """Nothing lists the given files, so a module among them may be one that students write."""
    solution: Path | None = None
    """The notebook that `otter assign` wrote beside the tests."""


def read_source(path: Path) -> Source:
    if path.is_dir():
        return _with_settings(_folder(tests := path if tests_in(path) else path / "tests"), tests.parent)
    if path.suffix == ".zip":
        return _zip(path)
    if is_master(path):
        return _master(path)
    notebook = read_master(path)
    if _tests_of(notebook) or not tests_in(path.parent / "tests"):
        return _with_settings(_notebook(path, notebook), path.parent)
    return _with_settings(_folder(path.parent / "tests", path), path.parent)


def _with_settings(source: Source, folder: Path) -> Source:
    """Add the settings that lie beside the tests, in their own file or in the zip that `otter assign` made."""
    zips = sorted(folder.glob("*autograder*.zip"))
    if (folder / CONFIG).is_file():
        source.config = _config((folder / CONFIG).read_bytes())
        source.paths.append(folder / CONFIG)
    elif len(zips) == 1 and is_autograder(zips[0]):
        source.config = _zip(zips[0]).config
        source.paths += zips
    return source


def _master(path: Path) -> Source:
    master = OtterMaster(path)
    given = master.files("files") | master.files("autograder_files")
    generate, seed = master.config.get("generate"), master.config.get("seed") or {}
    config = dict(generate) if isinstance(generate, dict) else {}
    if seed.get("variable"):
        config |= {"seed": seed.get("autograder_value"), "seed_variable": seed["variable"]}
    tests = {question.name: question.tests for question in master.questions if question.tests}
    shared = [path.parent / name for name in filter(None, [master.config.get("config_file")])]
    return Source(tests, given, [path, *shared, *given.values()], config, master)


def _folder(tests: Path, notebook: Path | None = None) -> Source:
    """Read a `tests` folder, with what lies beside it in an unpacked autograder or in `otter assign`'s output."""
    paths, home = tests_in(tests), tests.parent
    texts = {path.stem: path.read_text("utf-8-sig") for path in paths}
    notebooks = [notebook] if notebook else list(filter(_is_solved, sorted(home.glob("*.ipynb"))))
    is_unpacked_zip = (home / "files").is_dir() and (home / CONFIG).exists()
    if is_unpacked_zip:
        given = files_under(home / "files", home / "files")
    else:
        code = [text for path in notebooks for text in read_master(path).code]
        given = files_named(home, [*texts.values(), *code], leave=[tests.name])
        given |= {name: path for name, path in files_under(tests, home).items() if path not in paths}
    source = Source(_read(texts), given, [*paths, *notebooks, *given.values()], is_guessed=not is_unpacked_zip)
    source.solution = next((path for path in notebooks if _is_solved(path)), None)
    return source


def _zip(path: Path) -> Source:
    try:
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
    except (zipfile.BadZipFile, OSError):
        raise GraderError(f"{path} is damaged. Make it again with `otter assign` or `otter generate`.") from None
    wrapper = min((found[1] for name in members if (found := re.match(r"(|[^/]+/)tests/[^/]+\.py$", name))), key=len)
    members = {name.removeprefix(wrapper): content for name, content in sorted(members.items())}
    tests = {name: content for name, content in members.items() if re.fullmatch(r"tests/[^/]+", name)}
    texts = {
        Path(name).stem: content.decode("utf-8-sig") for name, content in tests.items() if is_test_file(name, content)
    }
    given = {name.removeprefix("files/"): content for name, content in members.items() if name.startswith("files/")}
    return Source(_read(texts), given, [path], _config(members.get(CONFIG, b"{}")))


def _notebook(path: Path, notebook: Notebook) -> Source:
    """Read a notebook that has its tests in its metadata, as students' copies do."""
    tests = {
        name: read_test_file(name, test) if isinstance(test, str) else from_dictionary(name, test)
        for name, test in _tests_of(notebook).items()
    }
    given = files_named(path.parent, notebook.code)
    return Source(tests, given, [path, *given.values()], is_guessed=True, solution=path if _is_solved(path) else None)


def _tests_of(notebook: Notebook) -> dict[str, Any]:
    return dict((notebook.metadata.get("otter") or {}).get("tests") or {})


def _is_solved(notebook: Path) -> bool:
    return bool(re.search(rb"# ?(BEGIN )?SOLUTION", notebook.read_bytes())) and not is_master(notebook)


def _read(texts: dict[str, str]) -> dict[str, TestFile]:
    """Return the test files in natural order, so that q2 comes before q10."""
    stems = sorted(texts, key=lambda stem: re.sub(r"\d+", lambda number: number[0].zfill(9), stem))
    return {stem: read_test_file(stem, texts[stem]) for stem in stems}


def _config(content: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(content))
    except (ValueError, TypeError):
        raise GraderError(f"{CONFIG} is not valid JSON.") from None
