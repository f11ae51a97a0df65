"""Grade one class with this grader and with its peers, on as many cores each, and require the same marks."""

import argparse
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from math import ceil
from pathlib import Path
from statistics import median

from common import (
    GRADER,
    HERE,
    SETS,
    Marks,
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

from grader.judge.cases import draw_cases
from grader.sets.files import reference_of
from grader.sets.loading import ProblemSet, load
from grader.sets.modules import module

PEERS = {  # the distribution that each needs, and its title
    "otter": ("otter-grader", "otter-grader, no container"),
    "nbgrader": ("nbgrader", "nbgrader"),
    "pytest": ("pytest", "pytest, a process each"),
    "gradescope": ("gradescope-utils", "gradescope-utils, a process each"),
    "unittest": ("numpy", "unittest, a process each"),
    "warm": ("numpy", "the checks alone, in a warm interpreter"),
}
SHARES = {"otter": 0.2, "nbgrader": 0.4, "warm": 10}
"""Of the sample, for the slowest and the fastest."""
VERSIONS = "import importlib.metadata as m, json; print(json.dumps({d.name: d.version for d in m.distributions()}))"


def environment(folder: Path, problem_set: ProblemSet, secret: bool) -> dict[str, str]:
    """For a peer: one BLAS thread, and the set's cases with their answers, with or without the secret ones."""
    cases = {}
    for name, problem in problem_set.problems.items():
        solution = getattr(module(reference_of(problem.origin)), name)
        drawn = [case for hidden in {False, secret} for case in draw_cases(problem, problem.suite, str(hidden), hidden)]
        calls = [[case.values[parameter] for parameter in problem.parameters] for case in drawn]
        cases[name] = [(arguments, solution(*arguments)) for arguments in calls]
    file = folder / ("all.pickle" if secret else "public.pickle")
    file.write_bytes(pickle.dumps(cases))
    return {
        **os.environ,
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        **dict.fromkeys(("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"), str(folder / "jupyter")),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONPATH": str(folder / "others"),
        "CASES": str(file),
    }


def run_peer(command: list[str], files: list[Path], jobs: int, env: dict[str, str]) -> tuple[float, Marks]:
    """Seconds a submission, as if the workers' shares had been perfectly even, and the marks."""
    with ExitStack() as stack:
        workers = {}
        for job in range(min(jobs, len(files))):
            home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            log, pipe = stack.enter_context((home / "log").open("w")), subprocess.PIPE
            worker = subprocess.Popen(
                [*command, *files[job::jobs]], cwd=home, env=env, stdin=pipe, stdout=pipe, stderr=log
            )
            workers[home] = stack.enter_context(worker)
        for worker in workers.values():
            assert worker.stdout
            any(line == b"ready\n" for line in worker.stdout)
        for worker in workers.values():
            assert worker.stdin
            worker.stdin.close()
        for home, worker in workers.items():
            if worker.wait():
                sys.exit(f"{command[-1]} failed:\n{(home / 'log').read_text()}")
        results = [json.loads((home / "marks.json").read_text()) for home in workers]
    marks = {id: scores for result in results for id, scores in result["marks"].items()}
    return sum(result["seconds"] for result in results) / jobs / len(files), marks


def watch(problem_set: Path, original: Path, repeats: int) -> float:
    """The median seconds from saving an edit until `grader check --watch` has printed its result."""
    with tempfile.TemporaryDirectory() as desk:
        file, times = Path(shutil.copy(original, desk)), []
        command = [*GRADER, "check", str(problem_set), str(file), "--watch", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            assert process.stdout
            process.stdout.readline()
            for edit in range(repeats):
                time.sleep(0.3)
                start = time.perf_counter()
                file.write_text(f"{original.read_text()}edit = {edit}\n")
                result = json.loads(process.stdout.readline())
                times.append(time.perf_counter() - start)
                assert result["score"] == result["possible"], result
            process.send_signal(signal.SIGINT)
    return median(times)


def main(options: argparse.Namespace, folder: Path) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.jobs])
    problem_set = load(SETS / {"numpy": "fitting.py", "torch": "training.py"}[options.variant])
    problems, python = list(problem_set.problems), os.path.abspath(options.peer_python)
    versions = json.loads(subprocess.check_output([python, "-c", VERSIONS]))
    versions = {name.replace("_", "-"): version for name, version in versions.items()}
    peers = [peer for peer in options.peers if PEERS[peer][0] in versions]
    others = Path(shutil.copytree(HERE / "others", folder / "others"))  # away from this project's pytest settings
    students = invent(options.students, problems)
    scripts = hand_in(folder / "scripts", students)
    notebooks = hand_in(folder / "notebooks", students, ".ipynb")
    both = folder / "both"
    for handed_in in (scripts, notebooks):
        shutil.copytree(handed_in, both, dirs_exist_ok=True)

    def grade(handed_in: Path) -> float:
        out = f"{handed_in}-graded"
        return timed(*GRADER, "grade", problem_set.path, handed_in, "--out", out, "--jobs", options.jobs)

    grade(hand_in(folder / "first", students[:1]))  # fills the disk cache, as each peer's first file does
    env = environment(folder, problem_set, secret=True)
    env["PATH"] = os.pathsep.join([os.path.dirname(python), *os.get_exec_path()])  # nbgrader runs `alembic`
    times: dict[tuple[str, int], list[float]] = defaultdict(list)
    for _ in range(options.rounds):  # in turns, as a shared machine's speed drifts
        for handed_in in (scripts, notebooks):
            shutil.rmtree(f"{handed_in}-graded", ignore_errors=True)
            times[f"`grader grade`, {handed_in.name}", len(students)].append(grade(handed_in) / len(students))
            require_same("grader", marks_in(Path(f"{handed_in}-graded"), problems), deserved(students, problems))
        for peer in reversed(peers):
            sample = students[: ceil(SHARES.get(peer, 1) * options.sample)]
            files = [both / f"{student.id}.py" for student in sample]
            seconds, marks = run_peer([python, str(others / "worker.py"), peer], files, options.jobs, env)
            require_same(peer, marks, deserved(sample, problems))
            times[PEERS[peer][1], len(sample)].append(seconds)

    print(f"The {options.variant} assignment, {options.jobs} at a time. All gave the same marks.")
    print("Start-up and written results count for `grader grade`, which confines. No peer's start-up counts.")
    heading("Grader", "Submissions", "Seconds a submission", "Times `grader grade` on scripts", "Range over rounds")
    first_row = next(iter(times.values()))
    for (title, count), rounds in times.items():
        ratios = [theirs / ours for theirs, ours in zip(rounds, first_row)]
        row(title, count, f"{median(rounds):.4f}", f"{median(ratios):.2f}", f"{min(ratios):.2f} to {max(ratios):.2f}")

    def compare(ours: str, seconds: float, other: str, others: float) -> None:
        row(f"{ours}, against {other}", f"{seconds:.3f}", f"{others:.3f}", f"{seconds / others:.2f}")

    def typical(*command: object, env: dict[str, str] | None = None) -> float:
        return median(timed(*command, env=env, cwd=folder) for _ in range(options.repeats))

    heading("Command", "Seconds", "The other's seconds", "Ratio")
    if options.regrade:
        again = hand_in(folder / "again", invent(options.regrade, problems))
        first = grade(again)
        compare(f"An unchanged regrade of {options.regrade:,}", grade(again), "the first run", first)
    right = scripts / f"{students[0].id}.py"
    public = environment(folder, problem_set, secret=False) | {"SUBMISSION": str(right)}
    plain = typical(sys.executable, "-m", "pytest", others / "by_pytest.py", env=public)
    compare("`grader check`", typical(*GRADER, "check", problem_set.path, right), "pytest on the public cases", plain)
    watched = watch(problem_set.path, right, options.repeats)
    compare("`grader check --watch`, from a save to its result", watched, "pytest on the public cases", plain)
    importing = typical(sys.executable, "-c", "import numpy")
    compare("`grader --help`", typical(*GRADER, "--help"), '`python -c "import numpy"`', importing)

    used = dict.fromkeys([*(PEERS[peer][0] for peer in peers), "numpy", "scipy", "torch"])
    print(f"\n{machine()}\nPeers: {', '.join(f'{name} {versions[name]}' for name in used if name in versions)}.")
    if missing := [PEERS[peer][0] for peer in options.peers if peer not in peers]:
        print(f"Left out, as not installed: {', '.join(missing)}. See benchmarks/requirements.txt and --peer-python.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--students", type=int, default=500, help="the size of the class")
    parser.add_argument("--sample", type=int, default=40, help="how many of them each peer grades")
    parser.add_argument("--rounds", type=int, default=3, help="turns of each grader; the median counts")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="cores for each grader")
    parser.add_argument("--variant", choices=["numpy", "torch"], default="numpy", help="the assignment")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="which to run")
    parser.add_argument("--peer-python", default=sys.executable, metavar="PATH", help="the Python that has the peers")
    parser.add_argument("--regrade", type=int, default=1000, help="the size of the class that is regraded, or 0")
    parser.add_argument("--repeats", type=int, default=7, help="runs of each short command; the median counts")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
