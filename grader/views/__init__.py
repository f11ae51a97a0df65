"""Self-contained HTML pages: a set's statements, and a student's report."""
