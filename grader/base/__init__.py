"""Errors, limits, results and other plain things that every other package may use."""
