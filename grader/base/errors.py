"""The errors that more than one part of the grader raises."""


class GraderError(Exception):
    """A wrong call or a broken set-up. The message is one line that says what to do; the exit code is 2."""


class Unreadable(Exception):
    """A submission that cannot be graded as it is. The message names the cause."""


class NoCode(Unreadable):
    """A submission that holds no code. It may still hold answers that staff mark."""


class Failure(AssertionError):
    """An answer failed a check. The message is for the student."""


class CheckError(Exception):
    """The set is at fault, not the student."""
