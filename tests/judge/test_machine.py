"""Students are not charged for the grading machine: its faults, its confinement, or its lack of a GPU."""

import importlib.util
import json
import os
import re
import signal
import subprocess
import sys
import textwrap
import time

import pytest
from basics import FULL, SET, changed, graded, scores
from support import check, grade, in_scratch, write

WAITS = """
    import time
    def means(X):
        open(f'waits-{os.getpid()}', 'w').close()
        while not os.path.exists('go'): time.sleep(0.01)
        return X.mean(0)"""
WAITS_TO_LOAD = """
    import time
    def wait():
        open(f'waits-{os.getpid()}', 'w').close()
        while not os.path.exists('go'): time.sleep(0.01)
        return 0
    AXIS = wait()
    def means(X): return X.mean(AXIS)"""
WAITS_IN_A_WORKER = """
    import time
    from concurrent.futures import ProcessPoolExecutor
    def work(X):
        if not os.path.exists('go'): open(f'waits-{os.getpid()}', 'w').close()
        while not os.path.exists('go'): time.sleep(0.01)
        return X.mean(0)
    def means(X):
        with ProcessPoolExecutor(1) as pool: return pool.submit(work, X).result()"""
WRITES = """
    import tempfile
    def means(X):
        with tempfile.TemporaryDirectory() as folder: np.save(f'{folder}/big.npy', np.ones(300_000))
        return X.mean(0)"""


def start_grading(folder, code, temporary, *options):
    write(folder, {"class/ada.py": changed(code)})
    command = [sys.executable, "-m", "grader", "grade", SET, "class", "--out", "out", "--json", *options]
    return subprocess.Popen(command, cwd=folder, env=os.environ | {"TMPDIR": str(temporary)}, stdout=subprocess.PIPE)


def grade_with_kills(folder, code, number, kills, *options):
    """Send a signal to the student's first few processes, and let the later ones go on."""
    seen = set()
    (folder / "tmp").mkdir()
    with start_grading(folder, code, folder / "tmp", *options) as command:
        while command.poll() is None:
            for mark in in_scratch(folder / "tmp", "waits-*") - seen:
                seen.add(mark)
                if len(seen) <= kills:
                    os.kill(int(mark.name.partition("-")[2]), number)
                else:
                    mark.with_name("go").touch()
            time.sleep(0.02)
        return json.loads(command.stdout.read())


@pytest.mark.parametrize(
    ("code", "number", "options"),
    [
        (WAITS, signal.SIGKILL, []),
        (WAITS_TO_LOAD, signal.SIGTERM, ["--unconfined"]),
        (WAITS, signal.SIGSTOP, []),
        (WAITS_IN_A_WORKER, signal.SIGKILL, []),
    ],
    ids=["killed", "ended_while_loading", "suspended", "its_worker_killed"],
)
def test_a_process_that_is_killed_from_outside_is_tried_again(tmp_path, code, number, options):
    assert scores(grade_with_kills(tmp_path, code, number, 1, *options)) == FULL


def test_a_process_that_is_always_killed_from_outside_is_an_error(tmp_path):
    row = grade_with_kills(tmp_path, WAITS, signal.SIGKILL, 99)
    assert (row["status"], row["score"]) == ("error", None)
    assert "killed from outside" in row["message"]


OWN_DOING = {
    "kills_itself": "os.kill(os.getpid(), 9)",
    "has_itself_killed": "os.system('kill -TERM $PPID; sleep 9')",
    "closes_its_channel": "os.closerange(3, 99); import time; time.sleep(9)",
    "claims_a_full_disk": "raise OSError(28, os.strerror(28))",
}
NEEDS_A_GPU = {
    "dot_cuda": "def means(X): return torch.tensor(X).cuda().mean(0)",
    "device": "def means(X): return torch.tensor(X, device='cuda:0').mean(0)",
    "tensor_type": "def means(X): return torch.cuda.DoubleTensor(X).mean(0)",
    "apple": "def means(X): return torch.tensor(X).to('mps').mean(0)",
    "at_the_top": "ONE = torch.ones(1).cuda()\ndef means(X): return torch.tensor(X).mean(0) * ONE",
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    students = {name: f"def means(X): {code}" for name, code in OWN_DOING.items()}
    students |= {name: f"import torch\n{code}" for name, code in NEEDS_A_GPU.items()}
    return graded(tmp_path_factory.mktemp("machine"), students)


@pytest.mark.parametrize("way", OWN_DOING)
def test_what_the_code_does_to_itself_is_charged(rows, way):
    assert scores(rows[way]) == FULL | {"means": 0}


@pytest.mark.parametrize("way", NEEDS_A_GPU)
def test_code_that_asks_for_a_gpu_is_told_that_there_is_none(rows, way):
    assert "Grading has no GPU" in str(rows[way])


@pytest.fixture
def small_disk(tmp_path):
    """A temporary disk of 8 MB, of which a file named `ballast` takes 6."""
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    (disk / "ballast").write_bytes(bytes(6 << 20))
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.slow
def test_a_disk_that_stays_full_is_an_error(tmp_path, small_disk):
    row = json.loads(start_grading(tmp_path, WRITES, small_disk).communicate()[0])
    assert (row["status"], row["score"]) == ("error", None)
    assert "is full" in row["message"]


def test_a_disk_that_is_full_for_a_moment_costs_nothing(tmp_path, small_disk):
    marks_its_failure = """
        import time
        careless = means
        def means(X):
            try: return careless(X)
            except OSError:
                os.mkdir('failed')
                while not os.path.exists('go'): time.sleep(0.01)
                raise"""
    code = textwrap.dedent(WRITES) + textwrap.dedent(marks_its_failure)
    with start_grading(tmp_path, code, small_disk) as command:
        while not (failed := in_scratch(small_disk, "failed")):
            assert command.poll() is None
            time.sleep(0.02)
        (small_disk / "ballast").unlink()
        failed.pop().with_name("go").touch()
        assert scores(json.loads(command.communicate()[0])) == FULL


@pytest.mark.parametrize(
    "code",
    [
        "np.loadtxt({folder!r} + '/data.txt')",
        "np.save({folder!r} + '/saved', X)",
        "socket.socket().bind(('127.0.0.1', 0))",
    ],
    ids=["reads_by_an_absolute_path", "writes_outside", "opens_a_socket"],
)
def test_check_refuses_what_confinement_will(tmp_path, code):
    answer = f"import socket\ndef means(X): {code.format(folder=str(tmp_path))}; return X.mean(0)"
    write(tmp_path, {"ada.py": changed(answer), "data.txt": "1"})
    result = check(SET, "ada.py", cwd=tmp_path)
    assert scores(result) == FULL | {"means": 0}
    assert "in grading" in result["problems"]["means"]["feedback"]


def notebook(folder, code):
    cell = {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": [], "source": changed(code)}
    text = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    return write(folder / "class", {"ada.ipynb": text}) / "ada.ipynb"


@pytest.mark.parametrize(
    "code",
    [
        """
        from multiprocessing import Manager
        def means(X):
            with Manager() as manager: return list(manager.list(X.mean(0)))""",
        pytest.param(
            """
            import numba
            @numba.njit(cache=True)
            def share(total, count): return total / count
            def means(X): return [share(total, len(X)) for total in X.sum(0)]""",
            marks=pytest.mark.slow,
        ),
    ],
    ids=["manager", "numba_cache"],
)
def test_check_and_grade_both_pass_a_notebook_that_needs_more_than_files(tmp_path, code):
    if "numba" in code and not importlib.util.find_spec("numba"):
        pytest.skip("needs numba")
    file = notebook(tmp_path, code)
    assert scores(check(SET, file)) == scores(grade(SET, file.parent, tmp_path / "out")["ada"]) == FULL


@pytest.mark.slow
def test_every_source_of_randomness_repeats(tmp_path):
    chancy = """
        import multiprocessing, random, secrets, torch, uuid
        AT_LOADING = random.Random().random()
        def in_a_worker():
            queue = multiprocessing.SimpleQueue()
            draw = lambda: queue.put(random.random() + np.random.default_rng().random())
            multiprocessing.Process(target=draw).start()
            return queue.get()
        def means(X):
            random.seed(), np.random.seed(), torch.seed(), (generator := torch.Generator()).seed()
            draws = [AT_LOADING, random.random(), np.random.rand(), torch.rand(1).item(), in_a_worker(), in_a_worker()]
            draws += [random.Random().random(), random.Random().random(), random.SystemRandom().random()]
            draws += [np.random.RandomState().rand(), torch.rand(1, generator=generator).item()]
            draws += [secrets.token_hex(8), os.urandom(8).hex(), uuid.uuid4().hex]
            raise ValueError(f'{len(set(draws))} differ: {draws}')"""
    file = write(tmp_path, {"class/ada.py": changed(chancy)}) / "class/ada.py"
    checked, regraded = check(SET, file), grade(SET, file.parent, tmp_path / "out")["ada"]
    first, second = (re.search("14 differ.*", row["problems"]["means"]["feedback"])[0] for row in (checked, regraded))
    assert first == second
