"""Which variables may share an object, and so which of them a change may reach. Order is ignored."""

from collections import defaultdict
from dataclasses import dataclass, field

HELD, SAME, PART = range(3)
Value = set[tuple[str, int]]
"""A value may be a new container that holds a variable's object, that very object, or it or any part of it.

A global variable goes by its name. A local or a temporary one has a colon in its name.
"""

ITERATOR = "<iterator>"
"""Held by whatever changes just by being read."""
MAX_STEPS = 1_000_000


class TooTangled(Exception):
    """Working out what to skip would take longer than it is worth."""


@dataclass(eq=False)
class Effects:
    """What running a statement, or the body of a function, does by itself."""

    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    changes: Value = field(default_factory=set)
    inner: list["Effects"] = field(default_factory=list)
    """Those of the functions that it defines and may run at once."""
    seeds: bool = False
    """It seeds a shared random generator."""
    dynamic: bool = False
    """It reaches variables by computed names."""

    def add(self, other: "Effects") -> None:
        self.reads |= other.reads
        self.binds |= other.binds
        self.changes |= other.changes
        self.seeds |= other.seeds
        self.dynamic |= other.dynamic
        for inner in other.inner:
            self.add(inner)


def held(value: Value) -> Value:
    return {(variable, HELD) for variable, _ in value}


def parts(value: Value) -> Value:
    return {(variable, PART) for variable, _ in value}


class Sharing:
    def __init__(self) -> None:
        self.values: dict[str, Value] = defaultdict(set)
        self.bodies: dict[str, Effects] = {}
        """What may run wherever one of these variables is held."""
        self.fixed = {ITERATOR}
        """Variables whose own object never changes, such as functions."""
        self.stores: list[tuple[Value, Value]] = []
        """An object, and what is put in it."""
        self.callbacks: list[tuple[Effects, str]] = []
        """The arguments of library calls, which may do anything if some of the student's code is among them."""
        self.filled: set[str] = set()
        """Variables in whose objects something is stored."""
        self._count = self._steps = 0
        self._contents: dict[str, set[str]] = {}

    def temporary(self, value: Value) -> str:
        self._count += 1
        self.values[name := f":{self._count}"] = set(value)
        return name

    def mix(self, effects: Effects, variable: str) -> None:
        """Let everything that a variable holds be changed, and be stored in everything else that it holds."""
        effects.changes.add((variable, PART))
        self.stores.append(({(variable, PART)}, {(variable, HELD)}))

    def assigned(self) -> set[str]:
        """The variables whose very object something is stored in, and not merely some part of it."""
        queue = [variable for target, _ in self.stores for variable, depth in target if depth == SAME]
        found = set(queue)
        for variable in queue:
            same = {source for source, depth in self.values.get(variable, ()) if depth == SAME} - found
            found |= same
            queue += same
        return found

    def solve(self) -> None:
        """Carry each stored value to every variable that may have the object that it is stored in."""
        grew = True
        while grew:
            waiting, self.callbacks = self.callbacks, []
            for effects, variable in waiting:
                if self._holds_code(variable):
                    self.mix(effects, variable)
                else:
                    self.callbacks.append((effects, variable))
            grew = False
            for target, value in self.stores:
                for variable in {variable for variable, _ in self.spread(target)} - self.fixed:
                    self.filled.add(variable)
                    grew |= not value <= self.values[variable]
                    self.values[variable] |= value

    def _holds_code(self, variable: str) -> bool:
        return any(other in self.bodies and other[0] != "~" for other, _ in self.spread({(variable, PART)}))

    def spread(self, value: Value) -> Value:
        """All that is changed if this value is."""
        queue = [entry for entry in value if entry[1] != HELD]
        found = set(queue)
        for variable, depth in queue:
            sources = self.values.get(variable, ())
            self.spend(len(sources) + 1)
            for source, inner in sources:
                entry = source, PART if depth == PART else inner
                if entry not in found and entry[1] != HELD:
                    found.add(entry)
                    queue.append(entry)
        return found

    def contents(self, variable: str) -> set[str]:
        """The variables whose objects this one may be or hold. Ask only after `solve`."""
        if variable not in self._contents:
            self._contents[variable] = {other for other, _ in self.spread({(variable, PART)})}
        return self._contents[variable]

    def changed(self, effects: Effects) -> set[str]:
        """The variables whose objects may change. A call's own locals are new, unless a global leads to them."""
        consumed = {(name, PART) for name in effects.reads if ITERATOR in self.contents(name)}
        lasting = {entry for entry in self.spread(effects.changes | consumed) if ":" not in entry[0]}
        return {variable for variable, _ in self.spread(lasting)} - self.fixed

    def with_calls(self, effects: Effects) -> Effects:
        """These effects, and those of all the code that can be reached from what they read."""
        total, seen, added = Effects(), set[str](), set[str]()
        total.add(effects)
        while names := total.reads - seen:
            seen |= names
            for code in {code for name in names for code in self.contents(name) & self.bodies.keys()} - added:
                added.add(code)
                total.add(self.bodies[code])
            self.spend(len(seen))
        return total

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise TooTangled
