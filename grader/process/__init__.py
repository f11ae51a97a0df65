"""Student processes: starting, confining, watching and ending them."""

from grader.process.hosts import require_confinement
from grader.process.launcher import Launcher
from grader.process.watch import Process, Stopped

__all__ = ["Launcher", "Process", "Stopped", "require_confinement"]
