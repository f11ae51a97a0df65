"""Helpers for running the `grader` command as its users do."""

import glob
import json
import os
import signal
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from pathlib import Path
from threading import Timer

ROOT = Path(__file__).parents[1]


def grader(*arguments, cwd=None, env=None, timeout=600):
    command = [sys.executable, "-m", "grader", *map(str, arguments)]
    environment = {**os.environ, **(env or {})}
    return subprocess.run(command, cwd=cwd, env=environment, timeout=timeout, capture_output=True, encoding="utf-8")


def run(*command, **options):
    """The output of a command that must succeed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write(folder, files):
    """Write {relative path: text or bytes} under `folder`, and return the folder."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
    return folder


def in_scratch(temporary, pattern):
    """The files that running answers have made. Their folders may vanish meanwhile, which `Path.glob` cannot bear."""
    return {temporary / name for name in glob.glob(f"*/work/*/{pattern}", root_dir=temporary)}


def check(*arguments, **options):
    """The result of `grader check --json`."""
    done = grader("check", *arguments, "--json", **options)
    assert done.returncode in (0, 1) and done.stdout, done.stderr
    return json.loads(done.stdout)


def grade(problem_set, path, out, *arguments, **options):
    """The results of `grader grade --json`, by student."""
    done = grader("grade", problem_set, path, "--out", out, "--json", *arguments, **options)
    assert done.returncode == 0, done.stderr
    return {row["student"]: row for row in map(json.loads, done.stdout.splitlines())}


def wheel_of(project, out):
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "--no-build-isolation", "-w", out, project)
    [wheel] = out.glob("*.whl")
    return wheel


def install(overlay, what):
    run(overlay / "pip", "install", "-q", "--no-deps", "--no-build-isolation", "--ignore-installed", what)


@contextmanager
def watching(check_command, cwd=None, **env):
    """Run a `grader check` with --watch. Give its process, and its results as they come."""
    command, pipes = [*check_command, "--watch", "--json"], dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with subprocess.Popen(command, cwd=cwd, env=os.environ | env, encoding="utf-8", **pipes) as process:
        (timeout := Timer(120, process.kill)).start()
        try:
            yield process, map(json.loads, process.stdout)
        finally:
            timeout.cancel()
            process.send_signal(signal.SIGINT)
