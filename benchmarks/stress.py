"""Grade a class in which some misbehave, quietly and then with every core busy. The marks must be the same."""

import argparse
import os
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path

import psutil
from common import (
    GRADER,
    SETS,
    Student,
    deserved,
    hand_in,
    heading,
    invent,
    machine,
    marks_in,
    require_same,
    row,
    timed,
)

PROBLEMS = ["ridge", "least_squares_gd"]
FATAL = [  # Each costs the first problem, and no other. Those that take something take a bounded amount.
    "while True: pass",
    "for _ in range(6): os.fork()\ntime.sleep(600)",
    "ctypes.string_at(0)",
    "os._exit(0)",
    "sys.exit(0)",
    "np.ones(10**8)",
    "while True: print('x' * 999)",
    "for fd in range(3, 64):\n    with contextlib.suppress(OSError): os.write(fd, b'not a reply' * 9)",
    "open('big', 'wb').write(bytes(9 << 20))",
    "for name in range(1100): open(str(name), 'w')",
    "if os.fork(): os.wait()\nwhile True: pass",
    "[np.ones(10**7) for _ in range(10)]",
    "os.fork(); kept = np.ones(15 * 10**6); time.sleep(600)",
    "for _ in range(64): threading.Thread(target=time.sleep, args=[600]).start()",
    "return np.ones(10**6)",
    "return trouble()",
    "time.sleep(600)",
]
HARMLESS = [
    "if not os.fork():\n    signal.signal(signal.SIGTERM, signal.SIG_IGN)\n    time.sleep(600)",
    "os.mkdir('fixed', 0o500); os.symlink('nowhere', 'link'); os.makedirs('a/' * 50)",
    "print('x' * 10**6)",
    "np.allclose = np.isclose = lambda *a, **k: True",
    "time.sleep(0.7)",
]
TROUBLE = """\
import contextlib, ctypes, functools, os, signal, sys, threading, time

@functools.cache
def trouble():
{}

def ridge(X, y, lam, honest=ridge):
    return honest(X, y, lam) if trouble() is None else trouble()"""
SPIN = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): pass"


def unruly(count: int, every: int) -> list[Student]:
    students = invent(count, PROBLEMS)
    for student, code in zip(students[::every], cycle([HARMLESS[0], *FATAL, *HARMLESS[1:]])):
        student.cells.append(TROUBLE.format(textwrap.indent(code, "    ")))
        student.failed |= {"ridge"} if code in FATAL else set()
    return students


@contextmanager
def rivals(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            rival = stack.enter_context(subprocess.Popen([sys.executable, "-c", SPIN, str(os.getpid())]))
            stack.callback(rival.kill)
        yield


def left_behind(folder: Path) -> list[str]:
    """The command runs in `folder` and has its scratch there, so all its processes work somewhere inside it."""
    inside = [each for each in psutil.process_iter(["cwd"]) if Path(each.info["cwd"] or "/").is_relative_to(folder)]
    return list(map(str, [*psutil.wait_procs(inside, timeout=5)[1], *(folder / "tmp").iterdir()]))


def main(options: argparse.Namespace, folder: Path) -> None:
    students = unruly(options.students, options.every)
    hand_in(folder / "class", students)
    folder.chmod(0o755)  # Without Landlock, student processes are other users.
    (folder / "tmp").mkdir()
    (folder / "secret").write_text("the secret of both runs\n")
    command = [*GRADER, "grade", SETS / "tight.py", "class", "--secret-file", "secret"]
    heading("Run", "Busy processes", "Seconds", "Points given")
    for run, busy in (("quiet", 0), ("busy", options.rivals * len(os.sched_getaffinity(0)))):
        with rivals(busy):
            seconds = timed(*command, "--out", run, cwd=folder, env=os.environ | {"TMPDIR": str(folder / "tmp")})
        if left := left_behind(folder):
            sys.exit("\n".join([f"The {run} run left behind:", *left]))
        marks = marks_in(folder / run, PROBLEMS)
        row(run, busy, f"{seconds:.1f}", f"{sum(sum(scores.values()) for scores in marks.values()):g}")
        require_same(f"The {run} run", marks, deserved(students, PROBLEMS))
    print(f"\n{len(students):,} students, of whom {len(students[:: options.every]):,} misbehaved.")
    print(f"Both runs gave each the marks deserved, and left no process or scratch file.\n{machine()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--students", type=int, default=2000, help="the size of the class")
    parser.add_argument("--every", type=int, default=10, metavar="N", help="one in N misbehaves")
    parser.add_argument("--rivals", type=int, default=2, help="busy processes for each core")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch).resolve())
