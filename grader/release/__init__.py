"""What `grader release` builds: the handout for students, and what release targets are made from."""
