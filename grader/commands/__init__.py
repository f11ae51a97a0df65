"""One module for each subcommand of `grader`, imported when that subcommand runs."""
