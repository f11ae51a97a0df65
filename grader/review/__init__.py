"""The page on which staff review and mark a graded class."""
