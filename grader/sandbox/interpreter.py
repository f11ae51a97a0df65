"""Starting a fresh interpreter that knows nothing of the user's folder or environment."""

import json
import os
import site
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from grader.base.limits import Limits

PACKAGE = Path(__file__).parents[1]
SERVER = "grader.runtime.serve"
"""The module that answers the judge, unless a launcher names another."""

# The package is loaded by its path, so the child runs the judge's own copy however that was found.
_BOOT = """\
import sys
sys.path[:] = filter(None, sys.path)
from importlib import import_module, util
spec = util.spec_from_file_location("grader", sys.argv[1])
sys.modules["grader"] = util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["grader"])
import_module(sys.argv[2]).main()
"""
_PASSED = """
    OPENBLAS_CORETYPE OPENBLAS_L2_SIZE LD_LIBRARY_PATH DYLD_LIBRARY_PATH PYTHONHOME PYTHONDONTWRITEBYTECODE
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS
""".split()  # noqa: SIM905
_ONE = """
    OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS VECLIB_MAXIMUM_THREADS NUMEXPR_NUM_THREADS
    MALLOC_ARENA_MAX PYTHONUTF8
""".split()  # noqa: SIM905
CORES = 2
"""What student code is told, so that a default `Pool()` fits the cap on processes on any machine."""
FOLDER_VARIABLES = ("HOME", "TMPDIR") if os.name == "posix" else ("HOME", "USERPROFILE", "TEMP", "TMP")


@dataclass(frozen=True, kw_only=True)
class InterpreterSetup:
    """What a new interpreter is told."""

    root: str
    """The launcher's temporary folder."""
    required: list[str]
    optional: list[str]
    """The modules to import ahead of student code, if they are installed."""
    limits: Limits
    hidden: list[str]
    confinement: str | None
    for_class: bool = False
    """Many student processes will follow, so it pays to prepare for them."""
    private_folders: list[str] = field(default_factory=list)
    """The folders of the user's own files, if the process is to rehearse confinement."""
    server: str = SERVER
    plugins: dict[str, dict[str, str]] = field(default_factory=dict)
    """The entry points that the judge has found."""

    @property
    def text(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def read(cls, text: str | bytes) -> "InterpreterSetup":
        fields = json.loads(text)
        return cls(**{**fields, "limits": Limits(**fields["limits"])})

    @classmethod
    def received(cls) -> "InterpreterSetup":
        text, sys.argv[:] = sys.argv[3], [""]
        return cls.read(text)


def start(module: str, setup: InterpreterSetup, **streams: Any) -> "subprocess.Popen[bytes]":
    """Run `module.main()`, out of reach of the terminal's Ctrl-C."""
    home = os.path.join(setup.root, "home")
    return subprocess.Popen(
        [sys.executable, "-c", _BOOT, str(PACKAGE / "__init__.py"), module, setup.text],
        cwd=home,
        env=_environment(home),
        bufsize=0,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **streams,
    )


def _environment(home: str) -> dict[str, str]:
    system_path = os.defpath if os.name == "posix" else os.environ.get("PATH", "")  # Windows finds DLLs by it.
    entries = map(os.path.realpath, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    here = os.path.realpath(os.curdir)
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return {
        **{name: os.environ[name] for name in _PASSED if name in os.environ},
        **dict.fromkeys(_ONE, "1"),
        **dict.fromkeys(FOLDER_VARIABLES, home),
        **({"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {"PYTHONNOUSERSITE": "1"}),
        "PATH": os.path.dirname(sys.executable) + os.pathsep + system_path,
        "PYTHONPATH": os.pathsep.join(entry for entry in entries if entry != here),
        "PYTHONHASHSEED": "0",
        "PYTHON_CPU_COUNT": str(CORES),
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
        "USER": "student",
        "CUDA_VISIBLE_DEVICES": "",
        "HIP_VISIBLE_DEVICES": "",
        "TORCHDYNAMO_DISABLE": "1",  # `torch.compile` then changes nothing, and needs no compiler, cache or time.
        "NUMBA_NUM_THREADS": str(CORES),
        "JOBLIB_MULTIPROCESSING": "0",
        "JE_ARROW_MALLOC_CONF": "background_thread:false",  # pandas imports pyarrow, which would start a thread.
        "MPLBACKEND": "Agg",
        "MPLCONFIGDIR": os.path.join(cache, "theory-grader", "matplotlib"),  # Keeps the list of fonts.
    }
