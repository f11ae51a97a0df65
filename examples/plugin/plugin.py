"""Registers every set in problems/, once this folder is installed with pip."""

from pathlib import Path

from grader import hookimpl


@hookimpl
def grader_sets():
    return Path(__file__).with_name("problems").glob("[!_]*.py")
