"""What `grader release` builds: the handout for students, and the autograder for Gradescope."""
