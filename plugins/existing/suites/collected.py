"""A suite's tests once pytest has listed them: their points, which are hidden, and the steps that run them."""

import ast
import re
from collections import Counter
from functools import cached_property
from importlib.util import decode_source
from itertools import groupby, zip_longest
from pathlib import Path

import msgspec

from grader.execution import Files

from ..course import imports_in, scripts
from ..model import Question, Test, Visibility
from ..source import Function, first_line, without
from ..steps import ProgramStep
from .layout import Layout
from .program import PreparedSuite
from .survey import FoundTest, Survey


class CollectedTests:
    def __init__(self, code: Files, survey: Survey, layout: Layout) -> None:
        self._code = code
        self._tests = survey.tests
        self._default_visibility = layout.default_visibility
        start = msgspec.json.encode([layout.config, survey.plugins, sorted(layout.certain)]).decode()
        visible = [found for found in self._tests if not self._is_hidden(found)]
        self.suites = {
            True: PreparedSuite(
                code, ProgramStep("start", "<pytest>", start, hidden=visible != self._tests), _steps(self._tests)
            ),
            False: PreparedSuite(self._code_for(visible), ProgramStep("start", "<pytest>", start), _steps(visible)),
        }
        """With the hidden tests, and without."""

    @cached_property
    def questions(self) -> list[Question]:
        tests = [found for found in self._tests if not found.is_leaderboard]
        default = 0 if any(found.weight is not None for found in tests) else 1
        questions = []
        for name, found in zip(_short_names(list(map(self._public_id, tests))), tests):
            points = default if found.weight is None else found.weight
            if self._is_hidden(found):
                test = Test("test", "Hidden test", points, found.key, Visibility.HIDDEN, found.error_message or "")
                questions.append(Question(name, (test,)))
            else:
                title = found.doc.partition("\n")[0] or "Test"
                questions.append(Question(name, (Test("test", title, points, found.key),), statement=found.doc))
        return questions

    def first_to_name(self, definition: str) -> str:
        """Return the first question whose test has this name in its code, or else the last question."""
        named = (question for question, words in self._words.items() if definition in words)
        return next(named, self.questions[-1].name)

    @cached_property
    def _words(self) -> dict[str, set[str]]:
        """The words in the test of each question that has points."""
        words = {
            (file, first_line(function)): set(re.findall(r"\w+", ast.unparse(function)))
            for file, code in self._code.items()
            for function in _functions(code)
        }
        places = {found.key: found.defined for found in self._tests}
        return {each.name: words.get(places[each.tests[0].step], set()) for each in self.questions if each.possible}

    def _is_hidden(self, found: FoundTest) -> bool:
        return (found.visibility or self._default_visibility) != "visible" or found.error_message is not None

    def _public_id(self, found: FoundTest) -> str:
        """pytest names a case by its values, so a hidden one is numbered instead."""
        function, _, number = found.key.rpartition("#")
        return f"{function}[{number}]" if self._is_hidden(found) and found.id != function else found.id

    def _code_for(self, visible: list[FoundTest]) -> Files:
        """Return the code without the hidden tests' functions, and without any file that only they need."""
        secret = {found.defined for found in self._tests} - {found.defined for found in visible}
        code = {name: _without(code, {at for file, at in secret if file == name}) for name, code in self._code.items()}
        imported = {part for name in imports_in(scripts(code).values()) for part in name.split(".")}
        all_hidden = set(map(_file_of, self._tests)) - set(map(_file_of, visible))
        return {name: code[name] for name in code if name not in all_hidden or Path(name).stem in imported}


def _file_of(found: FoundTest) -> str:
    return found.id.partition("::")[0]


def _steps(tests: list[FoundTest]) -> list[ProgramStep]:
    steps = []
    for file, group in groupby(tests, _file_of):
        keys = [found.key for found in group]
        steps.append(ProgramStep("collect", file))
        steps += [ProgramStep("test", key, following) for key, following in zip_longest(keys, keys[1:], fillvalue="")]
    return steps


def _short_names(ids: list[str]) -> list[str]:
    """Name each test by its function, with its class and then its file wherever that alone is ambiguous."""
    spellings = []
    for id in ids:
        path, bracket, case = id.partition("[")
        parts = path.replace(".py::", "::").replace("/", ".").split("::")
        spellings.append([".".join(parts[-count:]) + bracket + case for count in range(1, len(parts) + 1)])
    counts = Counter(name for names in spellings for name in names)
    return [next((name for name in names if counts[name] == 1), names[-1]) for names in spellings]


def _functions(source: str | bytes) -> list[Function]:
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, Function)]


def _without(code: bytes, lines: set[int]) -> bytes:
    """Return a file without the functions that begin on these lines."""
    if not lines:
        return code
    source = decode_source(code)
    return without(source, [each for each in _functions(source) if first_line(each) in lines]).encode()
