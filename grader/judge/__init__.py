"""The judge: it runs the checks, holds the reference, and never runs student code."""
