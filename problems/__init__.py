"""The public half of each built-in set. Students may see all of it."""
