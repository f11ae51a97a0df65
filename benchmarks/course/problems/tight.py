"""The benchmark's assignment with short limits, for a class that misbehaves."""

from grader import Limits, Settings, borrow

settings = Settings(limits=Limits(seconds=0.5, loading=1, memory_mb=200, processes=8, disk_mb=4, reply_mb=2))

ridge = borrow("fitting.py", "ridge")
least_squares_gd = borrow("fitting.py", "least_squares_gd")
