"""What a format of set is made with, beyond `Assignment` and `Judge`.

Each name is imported on first use, because a run with nothing to grade loads every format, and so does a student's
process.
"""

from typing import TYPE_CHECKING

from grader.base.lazy import lazy_names

if TYPE_CHECKING:
    from grader.base.causes import Cause as Cause
    from grader.base.results import Behaviour as Behaviour
    from grader.base.results import Location as Location
    from grader.judge.libraries import explanations as explanations
    from grader.judge.libraries import missing_library_result as missing_library_result
    from grader.judge.libraries import modules_named as modules_named
    from grader.judge.retry import with_retries as with_retries
    from grader.runtime.seeding import seed as seed
    from grader.runtime.shims import provide as provide
    from grader.sandbox import Launcher as Launcher
    from grader.sandbox import Process as Process
    from grader.sandbox import Stopped as Stopped
    from grader.sandbox import require_confinement as require_confinement
    from grader.sandbox.channel import Channel as Channel
    from grader.sets.assignment import Finding as Finding
    from grader.sets.assignment import Illustrations as Illustrations
    from grader.sets.assignment import Verification as Verification
    from grader.submissions import read as read
    from grader.submissions import read_beside as read_beside
    from grader.submissions.excerpts import Excerpt as Excerpt
    from grader.submissions.excerpts import code_reached as code_reached
    from grader.submissions.text import cells_of as cells_of
    from grader.verify.mutants import mutate as mutate

_HOMES = {
    "base.causes": "Cause",
    "base.results": "Behaviour Location",
    "judge.libraries": "explanations missing_library_result modules_named",
    "judge.retry": "with_retries",
    "runtime.seeding": "seed",
    "runtime.shims": "provide",
    "sandbox": "Launcher Process Stopped require_confinement",
    "sandbox.channel": "Channel",
    "sets.assignment": "Finding Illustrations Verification",
    "submissions": "read read_beside",
    "submissions.excerpts": "Excerpt code_reached",
    "submissions.text": "cells_of",
    "verify.mutants": "mutate",
}
__all__, __getattr__ = lazy_names(__name__, _HOMES)
