"""The parts of the sandbox that need the Linux kernel."""
