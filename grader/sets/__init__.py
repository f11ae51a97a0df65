"""What a problem set is written with. `grader` exports the public names."""
