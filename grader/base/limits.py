"""What a student process may use."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Caps on student code. Times are CPU seconds."""

    seconds: float = 10
    """For one check, on its public cases and again on its secret ones."""
    loading: float = 10
    """The time for one top-level statement. All later runs of a file, after a failure, share three times this."""
    memory_mb: int = 1024
    """Beyond what the imported libraries take."""
    processes: int = 32
    """Processes and threads alive at once."""
    disk_mb: int = 64
    """In the scratch folder, beyond the files handed in."""
    output_kb: int = 4
    """Printed text that is kept for one problem. The rest is dropped, at no cost in marks."""
    reply_mb: int = 128
    """What one call may return."""
