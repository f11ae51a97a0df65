"""The files that students fill in."""

import ast
import inspect
import textwrap
from collections.abc import Iterable
from typing import Any

from grader.sets.loading import ProblemSet
from grader.sets.model import Problem


def script(problem_set: ProblemSet, file: str | None = None) -> str:
    """The starter of the problems that live in `file`, which by default is the main one."""
    problems = [problem for problem in problem_set.problems.values() if problem.file == file]
    elsewhere = [_pointer(problem) for problem in problem_set.problems.values() if problem.file and not file]
    paragraphs = [f"{problem_set.title}.", "" if file else problem_set.introduction, *elsewhere]
    advice = f"# To check your work: grader check {problem_set.name}.py\n{problem_set.stamp_line}"
    head = "\n\n".join([_docstring("\n\n".join(filter(None, paragraphs))), advice, _imports(problem_set, problems)])
    return "\n\n\n".join([head, *(_stub(problem, stated=True) for problem in problems)]) + "\n"


def notebook(problem_set: ProblemSet, wheel: str) -> str:
    from nbformat import v4, writes

    problems = problem_set.problems.values()
    text: Any = v4.new_markdown_cell
    code: Any = v4.new_code_cell
    cells = [
        text(f"# {problem_set.title}\n\n{problem_set.introduction}"),
        text(f"The next cell installs the checks. In Colab, first upload `{wheel}` and any data files."),
        code(f"%pip install -q {wheel}"),
        code(f"{problem_set.stamp_line}\n{_imports(problem_set, problems)}"),
    ]
    for number, problem in enumerate(problems, 1):
        cells.append(text(f"## {number}. `{problem.name}` ({_worth(problem)})\n\n{problem.statement}"))
        if problem.file:
            cells.append(text(_pointer(problem)))
        elif problem.kind == "written":
            cells.append(text(f"**Answer: {problem.name}**\n"))
        else:
            cells.append(code(_stub(problem, stated=False)))
    cells += [text("## Check your work"), code(f'import grader\n\ngrader.check("{problem_set.name}")')]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})) + "\n"


def _worth(problem: Problem) -> str:
    return f"{round(problem.possible, 2):g} point{'s' * (problem.possible != 1)}"


def _pointer(problem: Problem) -> str:
    return f"Write `{problem.name}` in `{problem.file}`, and hand that file in too."


def _imports(problem_set: ProblemSet, problems: Iterable[Problem]) -> str:
    bases = [base for problem in problems if problem.kind == "class" for base in _bases(problem.stub)]
    modules = {*problem_set.settings.requires, *bases} - {"numpy"}
    return "\n".join(["import numpy as np", *sorted({f"import {name.partition('.')[0]}" for name in modules})])


def _bases(stub: type) -> list[str]:
    """Its libraries' base classes, by their full names."""
    names = [f"{base.__module__}.{base.__name__}" for base in stub.__bases__]
    return [name.replace(".modules.module", "") for name in names if not name.startswith(("builtins.", "_course_"))]


def _stub(problem: Problem, stated: bool) -> str:
    statement = f"{problem.statement}\n\n({_worth(problem)})" if stated else ""
    if problem.kind == "function":
        return _function(problem.stub, statement)
    if problem.kind == "class":
        parts = [_docstring(statement), *map(_method, vars(problem.stub).values())]
        bases = f"({', '.join(_bases(problem.stub))})".removesuffix("()")
        return f"class {problem.name}{bases}:\n" + textwrap.indent("\n\n".join(filter(None, parts)) or "pass", "    ")
    comment = "".join(f"# {line}".rstrip() + "\n" for line in statement.splitlines())
    return f"{comment}{problem.name} = " + ("..." if problem.kind == "value" else 'r"""\n"""')


def _method(member: Any) -> str:
    if isinstance(member, property | staticmethod | classmethod):
        return f"@{type(member).__name__}\n" + _method(member.fget if isinstance(member, property) else member.__func__)
    return _function(member, inspect.cleandoc(member.__doc__ or "")) if inspect.isfunction(member) else ""


class _Default:
    """Prints as Python that a starter can run. One with no such text, such as a function, prints as None."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __repr__(self) -> str:
        if isinstance(self.value, float):
            return str(self.value).replace("inf", "np.inf").replace("nan", "np.nan")
        try:
            return repr(ast.literal_eval(repr(self.value)))
        except (ValueError, SyntaxError):
            return "None"


def _function(stub: Any, statement: str) -> str:
    bare = [
        each.replace(
            annotation=each.empty, default=each.empty if each.default is each.empty else _Default(each.default)
        )
        for each in inspect.signature(stub).parameters.values()
    ]
    body = "\n".join(filter(None, [_docstring(statement), "raise NotImplementedError"]))
    return f"def {stub.__name__}{inspect.Signature(bare)}:\n{textwrap.indent(body, '    ')}"


def _docstring(text: str) -> str:
    return text and 'r"""' + text.replace('"""', "'''") + '\n"""'
