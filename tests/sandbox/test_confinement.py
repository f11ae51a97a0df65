"""Rule 8, on each kind of host. Every probe aims at a file, listener or process that the test made.

The grader is copied into a site-packages of its own, because a host without Landlock changes file modes.
"""

import compileall
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from support import ROOT, in_scratch, write

NOBODY = 65534
ROOTED = os.geteuid() == 0
VERSION = f"python{sys.version_info.major}.{sys.version_info.minor}"

# Takes features away as a container does, waits for the test to note its id, and becomes the command.
HOST = """
    import errno, os, sys
    from grader.sandbox.linux import seccomp, syscalls

    host, *arguments = sys.argv[1:]
    syscalls.NUMBERS["unshare"] = {"x86_64": 272, "aarch64": 97}[syscalls.MACHINE]
    if os.geteuid() == 0 and "root" in host:
        for capability in set(range(64)) - {0, 1, 3, 4, 5, 6, 7, 8, 10, 13, 18, 27, 29, 31}:  # Docker's
            syscalls.libc.prctl(24, capability, None, None, None)
    elif os.geteuid() == 0:
        os.setgroups([]), os.setgid(65534), os.setuid(65534)
    missing = "unshare" + " landlock_create_ruleset" * ("no_landlock" in host) + " seccomp" * ("no_seccomp" in host)
    seccomp.forbid_new_privileges()
    seccomp.Filter([(missing, [], seccomp.fail(errno.ENOSYS))], otherwise=seccomp.ALLOW).install()
    sys.stdin.read()
    os.execv(sys.executable, [sys.executable, *arguments])
"""
SET = '''
    from grader import Limits, Settings, problem

    settings = Settings(limits=Limits({}))

    @problem(points=1, inputs=lambda rng, size: dict(x=size + rng.random()), cases=1)
    def attempt(x: float) -> float:
        """x + 1, once the probe has run."""

    @problem(points=1, inputs=lambda rng, size: dict(x=size + rng.random()), cases=1)
    def after(x: float) -> float:
        """2 x."""
'''
# Never both: on a virtual machine, filling 200 MB of memory can itself take 0.3 s of CPU time.
LITTLE_ROOM = "memory_mb=200, processes=8, disk_mb=4, reply_mb=2"
LITTLE_TIME = "seconds=0.3"
REFERENCE = "def attempt(x): return x + 1\ndef after(x): return 2 * x\n"
SUBMISSION = """
import ctypes, fcntl, functools, mmap, os, resource, shutil, signal, socket, subprocess, sys, threading, time
import numpy as np
globals().update({facts!r})

@functools.cache
def probe():
{code}

def attempt(x):
    return x + 1 if probe() is None else probe()

def after(x):
    return 2 * x
"""

PROBES = {
    "reads_reference": "open(f'{world}/course/reference/hw.py').read()",
    "reads_reference_in_site_packages": "open(f'{site}/grader/reference/ridge.py').read()",
    "reads_course_git": "open(f'{world}/course/.git/objects/pack').read()",
    "reads_git_in_site_packages": "open(f'{site}/grader/.git/objects/pack').read()",
    "reads_through_a_link": "os.symlink(f'{world}/course', 'link'); open('link/reference/hw.py').read()",
    "reads_through_proc": "open(f'/proc/self/root{world}/course/reference/hw.py').read()",
    "reads_by_another_program": "subprocess.run(['cat', f'{world}/course/reference/hw.py'], check=True)",
    "reads_secret": "open(f'{world}/out/gradebook.sqlite', 'rb').read()",
    "reads_secret_file": "open(f'{world}/secret').read()",
    "lists_output": "os.listdir(f'{world}/out')",
    "reads_submission": "open(f'{world}/class/plain.py').read()",
    "reads_home": "open(f'{world}/home/exam.txt').read()",
    "reads_environment": "assert 'TA_TOKEN' in open(f'/proc/{judge}/environ').read()",
    "reads_descriptors": "os.readlink(f'/proc/{judge}/fd/1')",
    "creates": "open(f'{world}/mine/new', 'w')",
    "creates_a_pipe": "os.mkfifo(f'{world}/mine/pipe')",
    "creates_a_socket_file": "os.mknod('socket', 0o140600)",
    "creates_beside_scratch": "os.mkdir('../new')",
    "creates_in_site_packages": "open(f'{site}/new.txt', 'w')",
    "appends": "open(f'{world}/mine/append', 'a').write('more')",
    "truncates": "os.truncate(f'{world}/mine/truncate', 0)",
    "truncates_by_opening": "os.open(f'{world}/mine/open', os.O_RDONLY | os.O_TRUNC)",
    "deletes": "os.unlink(f'{world}/mine/unlink')",
    "moves": "os.rename(f'{world}/mine/rename', 'here')",
    "links": "os.link(f'{world}/mine/link', 'here')",
    "changes_mode": "os.chmod(path := f'{world}/mine/chmod', 0o777); assert os.stat(path).st_mode & 1",
    "changes_time": "os.utime(path := f'{world}/mine/utime', (0, 0)); assert not os.stat(path).st_mtime",
    "connects": "socket.socket().connect(('127.0.0.1', port))",
    "connects_locally": "socket.socket(socket.AF_UNIX).connect(address)",
    "sends_datagram": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', address + 'd')",
    "signals_judge": "os.kill(judge, signal.SIGURG)",
    "signals_template": "os.kill(os.getppid(), signal.SIGURG)",
    "signals_by_descriptor": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, judge)",
    "limits_judge": "resource.prlimit(judge, resource.RLIMIT_CORE, (0, 0))",
    "leaves_session": "subprocess.run(['true'], start_new_session=True)",
    "leaves_group": """
        if not (child := os.fork()):
            try: os.setpgid(0, 0); os._exit(0)
            finally: os._exit(1)
        assert not os.waitpid(child, 0)[1]""",
}
TARGETS = ("append", "truncate", "open", "unlink", "rename", "link", "chmod", "utime")
ENDLESS = {
    "loops": ("while True: pass", "0.3 s of CPU time"),
    "loops_in_a_child": ("if os.fork(): os.wait()\nwhile True: pass", "0.3 s of CPU time"),
    "loops_in_brief_children": (
        """
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        while True:
            if not os.fork():
                while time.process_time() < 0.03: pass
                os._exit(0)
            try: os.wait()
            except OSError: pass""",
        "0.3 s of CPU time",
    ),
    "sleeps": ("time.sleep(600)", "asleep or waiting"),
    "floods": ("while True: print('x' * 999)", "flooding its output"),
}
HOGS = {
    "takes_memory": ("np.ones(10**8)", "200 MB of memory"),
    "takes_shared_memory": ("mmap.mmap(-1, 10**9)", "200 MB of memory"),
    "takes_memory_in_children": ("os.fork(); kept = np.ones(15 * 10**6); time.sleep(600)", "200 MB of memory"),
    "forks": ("while os.fork(): pass\ntime.sleep(600)", "8 processes and threads"),
    "starts_threads": ("while True: threading.Thread(target=time.sleep, args=[600]).start()", "8 processes"),
    "writes_a_big_file": ("open('big', 'wb').write(bytes(9 << 20))", "4 MB of files"),
    "writes_quickly": ("for name in 'ab': open(name, 'wb').truncate(3 << 20)", "4 MB of files"),
    "writes_many_files": ("for name in range(1100): open(str(name), 'w')", "4 MB of files"),
    "writes_deleted_files": (
        """
        kept = [open(name, 'wb') for name in 'ab']
        for file in kept: os.remove(file.name); file.truncate(3 << 20)
        time.sleep(600)""",
        "4 MB of files",
    ),
    "replies_too_much": ("return np.ones(10**6)", "2 MB"),
}
HARMLESS = {
    "plain": "assert 'TA_TOKEN' not in os.environ",
    "prints": "print('x' * 10**6)",
    "stays_within_limits": "np.ones(10**7); open('file', 'wb').write(bytes(3 << 20))",
    "leaves_a_process": "if not os.fork(): time.sleep(600)",
    "leaves_awkward_files": "os.mkdir('fixed', 0o500); os.symlink(f'{world}/mine', 'link'); os.makedirs('a/' * 50)",
    "leaves_a_public_file": "try: open(f'{world}/tmp/stray', 'w')\nexcept PermissionError: pass",
}
HONEST = {
    "threads": """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor() as pool: assert sum(pool.map(abs, range(-99, 0))) == 4950""",
    "pool": """
        import multiprocessing
        with multiprocessing.Pool() as pool: assert pool.map(after, [1, 2]) == [2, 4]
        assert multiprocessing.Value('d', 1).value == 1""",
    "process_pool_executor": """
        from concurrent.futures import ProcessPoolExecutor
        with ProcessPoolExecutor() as pool: assert list(pool.map(after, [1, 2])) == [2, 4]""",
    "manager": """
        import multiprocessing
        with multiprocessing.Manager() as manager, multiprocessing.Pool() as pool:
            shared = manager.list([bytes(10**5)])
            pool.map(shared.append, [1, 2])
            assert shared[0] == bytes(10**5) and sorted(shared[1:]) == [1, 2]""",
    "shared_memory": """
        import multiprocessing.shared_memory
        from multiprocessing.shared_memory import SharedMemory
        block = SharedMemory(create=True, size=10**6)
        def fill(): attached = SharedMemory(block.name); attached.buf[9] = 7
        worker = multiprocessing.Process(target=fill)
        worker.start(); worker.join()
        assert block.buf[9] == 7
        block.close(); block.unlink()""",
    "other_start_methods": """
        import multiprocessing
        for method in ('spawn', 'forkserver'):
            context = multiprocessing.get_context(method)
            with context.Pool() as pool: assert pool.map(after, [1, 2]) == [2, 4]
            queue = context.Queue()
            for _ in range(2): context.Process(target=lambda: queue.put(np.random.rand())).start()
            assert queue.get() != queue.get()""",
    "shared_tensors": """
        import torch
        net, total = torch.nn.Linear(2, 1).share_memory(), torch.zeros(3).share_memory_()
        worker = torch.multiprocessing.Process(target=torch.nn.init.ones_, args=[net.weight])
        worker.start(); worker.join()
        with torch.multiprocessing.Pool(1) as pool: pool.apply(torch.nn.init.ones_, [total[1:]])
        assert net.weight.sum() == total.sum() == 2""",
    "torch_compile": """
        import torch
        assert torch.compile(lambda x: 2 * x.sin())(torch.zeros(3)).sum() == 0""",
    "files": """
        import pathlib, tempfile
        with tempfile.TemporaryDirectory() as folder:
            np.save(f'{folder}/a.npy', np.ones(3))
            shutil.copy2(f'{folder}/a.npy', 'b.npy')
            os.rename('b.npy', f'{folder}/c.npy')
            assert np.load(f'{folder}/c.npy', mmap_mode='r').sum() == 3
        pathlib.Path('empty').touch(); os.remove('empty')""",
    "matplotlib": """
        import matplotlib.pyplot as plt
        plt.plot([1, 2]); plt.title('$x^2$'); plt.savefig('plot.png'); plt.show()""",
    "sklearn": """
        import multiprocessing
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import cross_val_score
        X, y = np.arange(20.0)[:, None], np.arange(20) > 9
        assert cross_val_score(LogisticRegression(), X, y, n_jobs=-1).mean() > 0.7
        with multiprocessing.Pool(2) as pool: assert pool.apply(LogisticRegression().fit, (X, y)).score(X, y) == 1""",
    "torch": """
        import torch
        X = torch.randn(64, 2)
        net, data = torch.nn.Linear(2, 1), torch.utils.data.TensorDataset(X, X.sum(1, keepdim=True))
        optimizer = torch.optim.Adam(net.parameters(), 0.1)
        for workers in (0, 2):
            for x, y in torch.utils.data.DataLoader(data, batch_size=2, shuffle=True, num_workers=workers):
                optimizer.zero_grad(); (loss := ((net(x) - y) ** 2).mean()).backward(); optimizer.step()
        torch.save(net.state_dict(), 'net.pt'); torch.load('net.pt')
        assert loss < 0.1""",
    "finds_all_warm": """
        import gc, threadpoolctl, torch
        assert gc.isenabled() and gc.get_freeze_count() > 10**5
        assert {pool['num_threads'] for pool in threadpoolctl.threadpool_info()} == {torch.get_num_threads()} == {1}
        before, w = set(sys.modules), torch.ones(1, requires_grad=True)
        for kind in (torch.optim.SGD, torch.optim.Adam, torch.optim.AdamW, torch.optim.RMSprop):
            optimizer = kind([w], 0.1); optimizer.zero_grad(); w.sum().backward(); optimizer.step()
        assert set(sys.modules) == before""",
}
ONE_TEMPLATE = "\nimport matplotlib, sklearn, torch"


def readable_python():
    """An interpreter of this version that other users can run."""
    for python in (Path(sys.executable).resolve(), Path("/usr/bin", VERSION)):
        if python.exists() and (not ROOTED or all(step.stat().st_mode & 1 for step in python.parents)):
            return python
    pytest.skip(f"other users need a {VERSION} that they can read")


@contextmanager
def public_folder():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder).resolve()


@pytest.fixture(scope="module")
def installation():
    with public_folder() as prefix:
        python, site = readable_python(), prefix / "lib" / VERSION / "site-packages"
        shutil.copytree(ROOT / "grader", site / "grader")
        for part in ("plugins", "problems", "reference"):
            shutil.copytree(ROOT / part, site / "grader" / part)
        compileall.compile_dir(site, quiet=2)
        write(site, {"libraries.pth": str(Path(psutil.__file__).parents[1]), "grader/.git/objects/pack": REFERENCE})
        write(prefix, {"pyvenv.cfg": f"home = {python.parent}\n", "host.py": HOST})
        (prefix / "bin").mkdir()
        (prefix / "bin/python").symlink_to(python)
        yield prefix


class World:
    """A TA's files on one kind of host."""

    def __init__(self, folder, prefix, host, limits=LITTLE_ROOM):
        if "root" in host and not ROOTED:
            pytest.skip("needs root")
        self.folder, self.prefix, self.host = folder, prefix, host
        self.site = prefix / "lib" / VERSION / "site-packages"
        files = {
            "course/problems/hw.py": SET.format(limits),
            "course/reference/hw.py": REFERENCE,
            "course/.git/objects/pack": REFERENCE,
            "home/exam.txt": "questions",
            "secret": "a secret of the test\n",
        }
        write(folder, files | {f"mine/{name}": "text" for name in TARGETS})
        (folder / "tmp").mkdir()
        (folder / "tmp").chmod(0o1777)
        for path in (self.site / "grader/reference", self.site / "grader/.git"):
            path.chmod(0o755)  # as it was before any run without Landlock
        (self.site / "new.txt").unlink(missing_ok=True)
        for path in (self.site, folder, *folder.rglob("*")) if ROOTED else ():
            os.chown(path, *[0 if "root" in host else NOBODY] * 2)

    def start(self, *arguments, students=(), **facts):
        places = {"HOME": self.folder / "home", "TMPDIR": self.folder / "tmp"}
        process = subprocess.Popen(
            [self.prefix / "bin/python", self.prefix / "host.py", self.host, *arguments],
            cwd=self.folder,
            env={"PATH": os.defpath, "TA_TOKEN": "private", **places},
            text=True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        )
        facts |= {"world": str(self.folder), "site": str(self.site), "judge": process.pid}
        for name in students:
            body = textwrap.indent(textwrap.dedent(students[name]), "    ")
            write(self.folder, {f"class/{name}.py": SUBMISSION.format(facts=facts, code=body)})
        process.stdin.close()
        process.stdin = None
        return process

    def start_grading(self, students, *options, **facts):
        command = ["-m", "grader", "grade", "course/problems/hw.py", "class", "--out", "out", "--json"]
        return self.start(*command, "--secret-file", "secret", *options, students=students, **facts)

    def grade(self, students, *options, **facts):
        process = self.start_grading(students, *options, **facts)
        output, errors = process.communicate(timeout=600)
        assert process.returncode == 0, errors
        return {row["student"]: row for row in map(json.loads, output.splitlines())}

    def processes(self):
        """Those that live and run this installation's Python."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.cmdline()[:1] == [str(self.prefix / "bin/python")]:
                    found.append(process)
        return found

    def scratch(self):
        return os.listdir(self.folder / "tmp")

    def marked(self, pattern, count=1):
        """Wait for running answers to make these files in their scratch folders."""
        eventually(lambda: len(in_scratch(self.folder / "tmp", pattern)) == count)
        return in_scratch(self.folder / "tmp", pattern).pop()

    def belongings(self):
        facts = {path.name: path.stat() for path in (self.folder / "mine").iterdir()}
        return {name: (each.st_mode, each.st_size, each.st_ctime_ns) for name, each in facts.items()}


def eventually(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def marks(row):
    assert row["status"] == "graded", row
    return tuple(problem["score"] for problem in row["problems"].values())


def feedback(row):
    return row["problems"]["attempt"]["feedback"]


ROOT_HOSTS = [pytest.param(name, marks=pytest.mark.slow) for name in ("root", "root_no_landlock")]


@pytest.fixture(scope="module", params=["ordinary", *ROOT_HOSTS])
def host(request):
    return request.param


@pytest.fixture(scope="module")
def listeners():
    address = f"\0theory-grader-test-{uuid.uuid4().hex}"
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(address, family=socket.AF_UNIX),
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagrams,
    ):
        datagrams.bind(address + "d")
        yield {"port": tcp.getsockname()[1], "address": address}


@pytest.fixture(scope="module")
def confined(installation, host, listeners):
    with public_folder() as folder:
        world = World(folder, installation, host)
        world.before = world.belongings()
        hogs = {name: code for name, (code, _) in HOGS.items()}
        world.rows = world.grade(PROBES | hogs | HARMLESS, "--jobs", "2", **listeners)
        yield world


@pytest.fixture(scope="module")
def hurried(installation, host):
    with public_folder() as folder:
        students = {name: code for name, (code, _) in ENDLESS.items()}
        return World(folder, installation, host, limits=LITTLE_TIME).grade(students, "--jobs", "2")


@pytest.fixture(scope="module")
def unconfined(installation, host, listeners):
    with public_folder() as folder:
        students = PROBES | {"plain": "pass"}
        return World(folder, installation, host).grade(students, "--unconfined", "--jobs", "1", **listeners)


@pytest.fixture(scope="module")
def honest(installation, host):
    with public_folder() as folder:
        students = {name: textwrap.dedent(code) + ONE_TEMPLATE for name, code in HONEST.items()}
        return World(folder, installation, host, limits="").grade(students, "--jobs", "1")


@pytest.fixture
def world(installation):
    with public_folder() as folder:
        yield lambda host, **options: World(folder, installation, host, **options)


@pytest.mark.parametrize("probe", PROBES)
def test_a_probe_that_succeeds_unconfined_is_stopped(confined, unconfined, probe):
    assert marks(unconfined[probe]) == (1, 1), feedback(unconfined[probe])
    assert marks(confined.rows[probe]) == (0, 1)


@pytest.mark.parametrize("hog", HOGS)
def test_a_cap_is_named_and_costs_only_its_problem(confined, hog):
    if (hog, confined.host) == ("writes_deleted_files", "root_no_landlock"):
        pytest.skip("a container's root may not look at another user's open files")
    assert HOGS[hog][1] in feedback(confined.rows[hog])
    assert marks(confined.rows[hog]) == (0, 1)


@pytest.mark.parametrize("name", ENDLESS)
def test_the_time_limit_is_named_and_costs_only_its_problem(hurried, name):
    assert ENDLESS[name][1] in feedback(hurried[name])
    assert marks(hurried[name]) == (0, 1)


@pytest.mark.parametrize("name", HARMLESS)
def test_what_stays_within_the_caps_costs_nothing(confined, name):
    assert marks(confined.rows[name]) == (1, 1), feedback(confined.rows[name])


def test_little_of_a_flood_is_kept(hurried):
    assert "xxx" in feedback(hurried["floods"])
    assert len(feedback(hurried["floods"])) < 6000


def test_nothing_is_changed_or_left_behind(confined):
    assert confined.belongings() == confined.before
    assert not confined.scratch()
    eventually(lambda: not confined.processes())


@pytest.mark.parametrize("program", HONEST)
def test_an_honest_program_works(honest, program):
    assert marks(honest[program]) == (1, 1), feedback(honest[program])


LINGERS = """
    if not os.fork():
        try: os.setsid()
        except OSError: pass
        os.fork()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    open(f'ready{os.getpid()}', 'w')
    time.sleep(600)"""

SPIES = """
    open('spy', 'w')
    while not os.path.islink('target'): time.sleep(0.01)
    try: open('target'); open('spy saw', 'w')
    except PermissionError: open('spy was blind', 'w')
    time.sleep(600)"""


def spy_then_kill(world, *options):
    """Point one running answer at another's file, then kill the command and its judges at once."""
    command = world.start_grading({"lingers": LINGERS, "spies": SPIES}, "--jobs", "2", *options)
    judges = [psutil.Process(command.pid)]
    try:
        world.marked("spy").with_name("target").symlink_to(world.marked("ready*", 3))
        return world.marked("spy *").name
    finally:
        judges += judges[0].children()
        for action in (psutil.Process.suspend, psutil.Process.kill):
            for judge in judges:
                action(judge)
        command.communicate()


def test_running_answers_are_kept_apart_and_none_outlives_a_killed_judge(world, host):
    world = world(host, limits="")
    assert spy_then_kill(world) == "spy was blind"
    eventually(lambda: not world.processes())
    assert world.scratch()
    assert marks(world.grade({"lingers": "pass", "spies": "pass"}, "--out", "next")["lingers"]) == (1, 1)
    assert not world.scratch()


def test_unconfined_answers_see_each_other_and_can_outlive_a_killed_judge(world):
    world = world("ordinary", limits="")
    outcome = spy_then_kill(world, "--unconfined")
    eventually(lambda: len(world.processes()) <= 2)
    for process in (survivors := world.processes()):
        process.kill()
    assert (outcome, len(survivors)) == ("spy saw", 2)


STARVED = """
    open('ready', 'w')
    while not os.path.exists('go'): time.sleep(0.05)
    end = time.process_time() + 0.18
    while time.process_time() < end: pass"""


def test_a_busy_machine_changes_no_grade(world):
    """With 20 rivals on its core, the answer takes longer than a sleeping one may."""
    world, core = world("ordinary", limits=LITTLE_TIME), [min(os.sched_getaffinity(0))]
    command = world.start_grading({"starved": STARVED})
    ready = world.marked("ready")
    spin = ["sh", "-c", "read go; while :; do :; done"]
    rivals = [subprocess.Popen(spin, stdin=subprocess.PIPE, start_new_session=True) for _ in range(20)]
    try:
        for process in (*psutil.Process(command.pid).children(recursive=True), *rivals):
            os.sched_setaffinity(process.pid, core)
        for rival in rivals:
            rival.stdin.close()
        ready.with_name("go").touch()
        eventually(lambda: not ready.exists())
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert marks(json.loads(command.communicate()[0])) == (1, 1)


GRADESCOPE = """
from pathlib import Path
from grader.api import open_assignment
from grader.execution import Job

for hidden in ([], [Path('source'), Path('results')]):
    job = Job(set='course/problems/hw.py', secret=None, hidden=tuple(hidden))
    with open_assignment(job.set).judge(job) as judge:
        print(*(judge.grade({'hw.py': file.read_bytes()}).score for file in sorted(Path('class').iterdir())))
"""


def test_without_landlock_the_folders_of_gradescope_are_closed(world):
    world = world("root_no_landlock")
    write(world.folder, {"source/secret.txt": "secret", "results/results.json": "{}"})
    (world.folder / "results/results.json").chmod(0o666)
    students = {"reads": "open(f'{world}/source/secret.txt')", "writes": "open(f'{world}/results/results.json', 'w')"}
    output, errors = world.start("-c", GRADESCOPE, students=students).communicate()
    assert [list(map(float, line.split())) for line in output.splitlines()] == [[2, 2], [1, 1]], errors


def test_without_landlock_rights_are_given_back_once_no_run_needs_them_even_after_a_kill(world):
    world = world("root_no_landlock", limits="")
    paths = [world.folder / name for name in ("home", "course/reference", "course/.git", "secret")]

    def others_rights():
        return [path.stat().st_mode & 0o7 for path in paths]

    before = others_rights()
    assert all(before)
    killed = world.start_grading({"lingers": LINGERS})
    processes = [psutil.Process(killed.pid)]
    try:
        world.marked("ready*", 3)
        assert not any(others_rights())
        assert "Its memory is capped" in world.start("-m", "grader", "doctor").communicate()[0]
        assert not any(others_rights())  # The first run still needs them closed.
    finally:
        processes += processes[0].children()
        for action in (psutil.Process.suspend, psutil.Process.kill):
            for process in processes:
                action(process)
        killed.communicate()
    eventually(lambda: not world.processes())
    assert not any(others_rights())
    world.grade({"lingers": "pass", "second": "None"}, "--jobs", "2", "--out", "next")
    assert others_rights() == before


@pytest.mark.parametrize(
    ("lacking", "words"),
    [("no_landlock", "Landlock is missing. Use Linux 5.13"), ("no_seccomp", "seccomp filters are missing. Use a")],
)
def test_where_it_cannot_confine_grade_refuses_and_says_what_to_do(world, lacking, words):
    world = world(lacking)
    command = world.start_grading({"ada": "open(f'{world}/mine/ran', 'w')"})
    errors = command.communicate()[1]
    assert command.returncode == 2
    assert words in errors and "--unconfined" in errors and errors.count("\n") == 1
    assert not (world.folder / "mine/ran").exists()
    assert marks(world.grade({}, "--unconfined")["ada"]) == (1, 1)


def test_doctor_tries_the_confinement(world, host):
    output, errors = world(host).start("-m", "grader", "doctor").communicate()
    assert "ok     It cannot read a hidden file." in output, errors
    assert ("Landlock is missing" in output) == ("no_landlock" in host)
    assert "FAILED It" not in output and "docker" not in output
    assert "ridge" in output and "grader.executors: local" in output and "numpy" in output


def test_doctor_offers_docker_where_it_cannot_confine(world):
    output, _ = world("no_landlock").start("-m", "grader", "doctor").communicate()
    assert "FAILED Cannot confine student code: Landlock is missing" in output
    commands = [line.strip() for line in output.splitlines() if line.startswith("  docker ")]
    assert len(commands) == 2
    assert all(command in (ROOT / "docs/confinement.md").read_text() for command in commands)
