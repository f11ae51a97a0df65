"""Student processes: starting, confining, watching and ending them."""

from grader.sandbox.hosts import require_confinement
from grader.sandbox.launcher import Launcher
from grader.sandbox.watch import Process, Stopped

__all__ = ["Launcher", "Process", "Stopped", "require_confinement"]
