"""Runs `grader review`, and visits it as a TA would."""

import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@dataclass
class Server:
    process: subprocess.Popen
    address: str

    @property
    def root(self):
        return self.address.partition("?")[0]

    def visit(self, browser, marker, **options):
        """A page in a browser of its own, past the question of who is marking."""
        page = browser.new_context(base_url=self.root, **options).new_page()
        page.goto(self.address)
        page.get_by_label("Your name").fill(marker)
        press(page, "Enter")
        return page


@contextmanager
def serving(folder):
    command = [sys.executable, "-m", "grader", "review", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield Server(process, next(found[0] for line in process.stdout if (found := re.search(r"http\S+", line))))
        finally:
            process.terminate()


def press(page, key):
    """Press a key that leads to another page."""
    with page.expect_navigation():
        page.keyboard.press(key)
