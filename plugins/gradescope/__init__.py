"""Gradescope: reading its download, building its autograder, and what runs inside that."""
