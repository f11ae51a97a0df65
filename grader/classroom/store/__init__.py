"""The gradebook's SQLite file. All SQL is in this package, and none of the rules of grading."""
