"""What nbgrader and otter have in common: reading notebooks, and running their cells in IPython."""
