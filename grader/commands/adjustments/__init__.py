"""The subcommands of `grader adjust`."""
