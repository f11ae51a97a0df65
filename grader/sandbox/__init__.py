"""Student processes: starting, confining, watching and ending them."""

from grader.sandbox.confinement import require_confinement
from grader.sandbox.deadline import finish_within
from grader.sandbox.incidents import Incident, collect_incidents
from grader.sandbox.launcher import Launcher
from grader.sandbox.process import Process, Stopped, sleep_limit
from grader.sandbox.scratch import has_room

__all__ = [
    "Incident",
    "Launcher",
    "Process",
    "Stopped",
    "collect_incidents",
    "finish_within",
    "has_room",
    "require_confinement",
    "sleep_limit",
]
