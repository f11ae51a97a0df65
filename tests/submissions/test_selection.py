"""Whatever is skipped at first, some run shows the answers what they would see if everything had run."""

import os
import random
import sys
import textwrap
from contextlib import contextmanager
from types import ModuleType

import numpy as np
import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st

from grader.runtime.loader import LoadedSubmission
from grader.submissions import plan

# In these, $V is a variable, $E an expression, $S a statement, $N a new number, and $F, $O and $C name
# a function, an object and a class. Values are nested lists, so that nearly every combination runs.
EXPRESSIONS = [
    *["$V"] * 8,
    *["[[$N]]", "[$E]", "[$E, $E]", "$E[0]", "$E[-1]", "$E[:]", "($E + $E)", "($E * 1)", "list($E)", "[len($E)]"],
    *["$F($E)", "$F(p=$E)", "$F(*[$E])", "$F(**{'p': $E})", "($E or $E)", "($E if k % 2 else $E)", "[k]"],
    *["[x for x in $E]", "{0: $E}[0]", "dict(a=$E).get('a')", "(lambda x: x)($E)", "(lambda: $E)()", "$E.copy()"],
    *["copy.copy($E)", "copy.deepcopy($E)", "max($E, $E, key=len)", "next(iter([$E]))", "list(map($F, [$E]))"],
    *["$O.items", "$O.get()", "$O.last", "$C.shared", "$C($E).items", "[next(it)]", "[list(islice(it, 1))]"],
    *["[random.random()]", "[np.random.rand()]", "[draw()]", "[rng.random()]", "[u.tolist()]", "[float(v.sum())]"],
    *["[TABLE['a']]", "[TABLE.get('b')]", "[sorted(counts)]", "[getattr(np, 'mark', 0)]", "[os.environ.get('MARK')]"],
    *["[open('mark').read()]", "[np.geterr()['under']]", "[$F.calls]", "($O + $E)", "(t := $E)", "sum([$E], [])"],
]
STATEMENTS = [
    *["$V = $E", "$V.append($N)", "$E.append($N)", "$E"] * 3,
    *["$V = $V = $E", "$V, $V = $E, $E", "$V, *$V = [$E, $E]", "$V += [$E]", "$V[0] = $E", "$V[0] += [$N]"],
    *["$V.append($E)", "$V.extend([$E])", "$V.reverse()", "del $V[1:]", "list.append($V, $N)", "print($E)"],
    *["for x in [$E]:\n    x.append($N)", "for $V in [$E, $E]:\n    $S", "for _ in range(2):\n    $S\n    $S"],
    *["if k % 2:\n    $S", "if len($V) > 1:\n    $S\nelse:\n    $S", "with contextlib.nullcontext($E) as $V:\n    $S"],
    *["try:\n    $S\n    raise KeyError($E)\nexcept KeyError as error:\n    $V = error.args[0]"],
    *["match [$E]:\n    case [$V]:\n        $S", "[x.append($N) for x in [$E]]", "setattr($O, 'items', $E)"],
    *["$F($E)", "$O.put($E)", "$O.items = $E", "$O = $C($E)", "$O = $O", "$C.shared = $E", "$O[$N]", "$F.calls = $N"],
    *["k = $N", "k += 1", "k = len($E)", "random.shuffle($E)", "operator.iadd($E, [$N])", "heapq.heappush($E, [])"],
    *["it = ([$N, $E] for _ in range(99))", "it = walk()", "it = map($F, [$E] * 99)", "for x in it:\n    break"],
    *["u = v", "v = u[:]", "u = np.asarray(v)", "v = u + 1", "u += $N", "v[0] = $N", "np.add(u, 1, out=v)"],
    *["np.negative(u, v)", "u.fill($N)", "np.copyto(v.reshape(-1), $N)", "u.T[1] = $N", "rng.shuffle(v)"],
    *["np.random.seed($N)", "random.seed($N)", "rng = np.random.default_rng($N)", "draw = rng.random"],
    *["TABLE['a'] += 1", "TABLE['b'] = $E", "TABLE.update(a=$N)", "counts[$N]", "np.mark = $N"],
    *["os.environ['MARK'] = '$N'", "with open('mark', 'w') as file:\n    file.write('$N')", "np.seterr(under='warn')"],
]
DEFINITIONS = [
    *["def $F(p):\n    $G\n    $S\n    return $E", "def $F(p):\n    $G\n    $S\n    $S\n    return $E"] * 2,
    *["def $F(p, q=$E):\n    q.append($N)\n    return q", "def $F(p, q=[]):\n    q.append(p)\n    return q"],
    *["$F = lambda p: $E", "$F = $F", "$F = $O.put", "$F = counter($E)", "$F = functools.partial(pair, $E)"],
    *["@logged\ndef $F(p):\n    return $E", "@registered\ndef $F(p):\n    return $E", "$F = logged($F)"],
    *["$F = REGISTRY[-1]", "def $F(p):\n    def inner():\n        p.append($N)\n    inner()\n    return $E"],
    "class $C(Box):\n    shared = $E\n    def get(self):\n        $G\n        $S\n        return $E",
    "class $C(Box):\n    def put(self, p):\n        type(self).shared = p\n        return p",
    "for kind in [$C]:\n    kind.shared = $E",
    "class $C(Box):\n    def __getitem__(self, p):\n        self.items.append(p)",
    "class $C(Box):\n    def __add__(self, p):\n        p.append($N)\n        return self.items",
    "class $C(Box):\n    @property\n    def last(self):\n        self.items.append($N)\n        return self.items",
    *["globals()['$V'] = $E", "exec('$V.append($N)')", "$V.append($N); 1 / 0"],
]
PRELUDE = """
import collections, contextlib, copy, functools, heapq, operator, os, random
import numpy as np
from itertools import islice
from numpy.random import rand as draw
np.random.seed(0)
random.seed(0)
rng = np.random.default_rng(0)
open('mark', 'w').close()
a = [[1]]
b = [[2]]
c = [[3]]
d = [[4]]
k = 0
u = np.zeros(2)
v = np.ones(2)
TABLE = {'a': 1}
REGISTRY = []
counts = collections.defaultdict(int)
def f(p): return p
def g(p): return [p]
def h(p): p.append(0); return [[0]]
def pair(q, p): return [q, p]
def walk():
    while True: yield [k, len(a)]
it = walk()
def counter(seen):
    def count(p): seen.append(len(p)); return seen
    return count
def logged(function):
    def wrapper(p): wrapper.calls += 1; return function(p)
    wrapper.calls = 0
    return wrapper
def registered(function): REGISTRY.append(function); return function
class Box:
    def __init__(self, items): self.items = items
    def get(self): return self.items
    def put(self, p): self.items.append(p); return p
class Bag(Box): shared = [[5]]
class Jar(Box): pass
o = Bag([[6]])
r = Jar([[7]])
"""
PRELUDE = PRELUDE.strip().replace("\n ", "\0").split("\n")
PRELUDE = [statement.replace("\0", "\n ") for statement in PRELUDE]


def expand(template, chance, variables="abcd", depth=0):
    while (at := template.find("$")) >= 0:
        kind, line = template[at + 1], template[:at].rpartition("\n")[2]
        if line.startswith(("def", "$F = lambda")) or "(p" in template[:at] and line.startswith(" "):
            variables = "abcdpp" if "(p" in template[:at] and ":" in template[:at] else variables
        if kind == "E":
            part = expand(chance.choice(EXPRESSIONS[: 9 if depth > 1 else None]), chance, variables, depth + 1)
        elif kind == "S":
            part = expand(chance.choice(STATEMENTS), chance, variables, depth + 1)
            part = textwrap.indent(part, line).lstrip()
        else:
            choices = dict(V=variables, F="fgh", O="or", C=["Bag", "Jar"], G=["global a, b", "global c, k, u", "pass"])
            part = chance.choice(choices[kind]) if kind in choices else str(chance.randrange(10, 1000))
        template = template[:at] + part + template[at + 2 :]
    return template


@contextmanager
def sandbox():
    """Undo what a generated program does to this process."""
    modules, finders, argv = dict(sys.modules), sys.meta_path[:], sys.argv
    try:
        with np.errstate(under="ignore"):
            yield
    finally:
        sys.modules.pop("helpers", None)
        sys.modules["__main__"], sys.meta_path[:], sys.argv = modules["__main__"], finders, argv
        vars(np).pop("mark", None)
        os.environ.pop("MARK", None)


def observe(find):
    np.random.seed(1), random.seed(1)
    seen = {}
    for name, use in (("value", repr), ("answer", lambda answer: repr(answer()))):
        try:
            seen[name] = use(find(name))
        except Exception:
            seen[name] = None
    return seen


def run_everything(files):
    """What the answers see, or else the first statement that fails by accident."""
    with sandbox():
        for name, statements in files.items():
            module = sys.modules["helpers" if name == "helpers" else "__main__"] = ModuleType(name)
            for statement in statements:
                try:
                    exec(statement, vars(module))
                except ZeroDivisionError:
                    pass
                except Exception:
                    return None, (name, statement)
        return observe(vars(module).get), None


def run(program):
    with sandbox():
        loaded = LoadedSubmission(program.plan, {}, float("inf"), lambda number: None)
        return observe(loaded.find) | {"immutable": loaded.report.immutable}


def generate(chance):
    def some(count):
        return [
            expand(chance.choice(chance.choice([STATEMENTS, STATEMENTS, DEFINITIONS])), chance) for _ in range(count)
        ]

    main = [*some(chance.randrange(10)), expand("value = $E", chance), *some(chance.randrange(5))]
    main.insert(chance.randrange(len(main)), expand("def answer(): return $E", chance))
    if chance.random() < 0.7:
        return {"main": ["value = 0", *PRELUDE, *main]}
    link = ["from helpers import *", "import helpers as lib", "from helpers import a as d, f as g"]
    for template in chance.sample(["lib.$V = $E", "lib.$V.append($N)", "$V = lib.$F(lib.$V)", "lib.k = $N"], 2):
        main.insert(chance.randrange(len(main)), expand(template, chance))
    return {"helpers": [*PRELUDE, *some(3)], "main": ["value = 0", *link, *main]}


def whole_and_first(seed):
    """What a whole run sees, once the statements that fail by accident are taken out, and the first run's program."""
    files = generate(random.Random(seed))
    expected, failure = run_everything(files)
    while failure:
        files[failure[0]].remove(failure[1])
        expected, failure = run_everything(files)
    sources = {f"{name}.py": "\n".join(statements).encode() for name, statements in files.items()}
    note([each for name in files for each in files[name] if each not in PRELUDE])
    return expected, plan(sources, {"answer": None, "value": None}, "main", values=["value"])


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("selection"))
        yield


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**6))
def test_each_answer_is_seen_in_some_run_as_a_whole_run_sees_it(scratch, seed):
    expected, first = whole_and_first(seed)
    seen = run(first)
    for name in (name for name in expected if seen[name] != expected[name]):
        assert any(run(program)[name] == expected[name] for program in first.wider([name], seen["immutable"]))


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**6))
def test_no_skipped_statement_changes_a_value(scratch, seed):
    """So none can make a wrong value right. The first run may fail to give one, which earns nothing."""
    expected, first = whole_and_first(seed)
    seen = run(first)["value"]
    assert seen in (expected["value"], None)
