"""The loading plan: what the judge tells a student's process to run, and what that process reports back."""

from enum import IntEnum

from msgspec import Struct


class Risk(IntEnum):
    """How likely a statement is to hang or crash."""

    NONE = 0
    DEFINITION = 1
    WORK = 2
    LENGTHY = 3
    """It holds a loop, or calls one of the student's functions."""


class Step(Struct, array_like=True):
    """One top-level statement."""

    number: int
    """It is the same in every plan for one submission."""
    place: str
    code: bytes
    """The marshalled code, or nothing if there is a syntax error."""
    syntax_error: str
    risk: Risk
    optional: bool
    """The statement is lengthy and the answers may well do without it, so it is left out when time is short."""
    binds: list[str]
    """The answers and the protected functions that it may bind."""
    own_results: list[str]
    """Those of them that it binds to the result of calling them, as in `loss = loss(w)`."""
    imports: tuple[str, str | None] | None
    """The module and the member that it imports, if it is an import."""
    takes_private_names: bool
    """It stands for `%run`, which takes every name of the module."""


class Script(Struct, array_like=True):
    """One script or notebook."""

    module: str
    """The name by which it is imported, if it is."""
    path: str
    steps: list[Step]


class SavedFile(Struct, frozen=True):
    """What a problem asks for if its answer is a file."""

    name: str
    rows: int | None = None
    labelled: bool = False
    """It is read as a table with named columns, and not as bare numbers."""


class SavedAnswer(Struct):
    file: SavedFile
    data: bytes | None
    """The file as it was handed in, if it was. Whatever the student's code writes later cannot replace it."""
    untouched: bool = False


class Plan(Struct, array_like=True, kw_only=True):
    """What a student process is told to load."""

    scripts: list[Script]
    modules: dict[str, int]
    """The index of the script that each importable name stands for."""
    homes: dict[str, int]
    """The index of the script that holds each answer."""
    absent: dict[str, str]
    """What to say of each answer that no statement plainly defines, should it not turn up."""
    stubs: list[str]
    """The answers whose earlier definitions are only the starter's placeholder."""
    saved: dict[str, SavedAnswer]
    protected: list[str]
    """The functions that are put back after loading, if top-level code takes their name for a result."""
    late_imports: list[tuple[int, str, str | None]]
    """The imports inside functions, as (number, module, member). They are made early, so no check pays for them."""
    filenames: set[str]
    """The `co_filename` of each piece of the student's code."""
    sources: dict[str, str]
    """The text for each of those names, if the code may ask for it."""
    folder: str
    """The working folder, within the scratch folder."""
    shims: list[str]
    """The stand-ins of `grader.runtime.shims` that the code calls for."""
    idle_modules: list[str]
    """The absent libraries that no answer uses. Importing one gives a module that does nothing."""


class Report(Struct, array_like=True):
    """How loading went. It comes from the student's process, and can cost only that student."""

    notes: list[str] = []
    failures: dict[int, str] = {}
    """A sentence on each statement that failed or was left out, by its number."""
    immutable: list[str] = []
    """The globals that hold a number, text or the like, which no statement could have changed in place."""
