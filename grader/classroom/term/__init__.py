"""Several graded folders as one term: who is who across them, their slip days, and their totals."""
