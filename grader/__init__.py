"""theory-grader."""
