"""The private half of each built-in set: solutions, known mistakes and staff-only checks."""
