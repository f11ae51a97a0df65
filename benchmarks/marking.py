"""How long a marker waits for the next answer, in a class that hands in scans.

The time runs from the key that saves one mark until the next student's page is drawn in Chromium. It counts both for
a marker who takes a second over each answer, and for one who saves at once.
"""

import argparse
import io
import random
import re
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import numpy as np
import pypdfium2
from common import GRADER, heading, machine, marks_in, row, timed
from PIL import Image, ImageDraw, ImageFilter
from playwright.sync_api import Page, sync_playwright

SET = 'from grader import written\n\n@written(points=3)\ndef proof():\n    "Prove it."\n'
SHEET = (1700, 2200)
"""A sheet of letter paper at 200 dots to the inch."""
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def scanned_page(rng: random.Random) -> bytes:
    """Return a JPEG of scribbled lines on grainy paper."""
    grain = np.random.default_rng(rng.getrandbits(32)).normal(235, 6, SHEET[::-1]).clip(0, 255)
    image = Image.fromarray(grain.astype(np.uint8)).convert("RGB")
    for y in range(150, SHEET[1] - 150, 70):
        line = [(x + rng.randint(-9, 9), y + rng.randint(-18, 18)) for x in range(150, rng.randint(900, 1550), 7)]
        ImageDraw.Draw(image).line(line, (20, 30, 90), 3)
    saved = io.BytesIO()
    image.filter(ImageFilter.SMOOTH).save(saved, "JPEG", quality=70)
    return saved.getvalue()


def hand_in(folder: Path, students: int, pages: int) -> None:
    """Write a PDF for each student. No two are the same, so nothing that is drawn for one serves another."""
    rng = random.Random(0)
    scans = [scanned_page(rng) for _ in range(pages)]
    folder.mkdir()
    for student in range(students):
        pdf = pypdfium2.PdfDocument.new()
        for scan in rng.sample(scans, pages):
            image, page = pypdfium2.PdfImage.new(pdf), pdf.new_page(612, 792)
            image.load_jpeg(io.BytesIO(scan + str(student).encode()), inline=True)
            image.set_matrix(pypdfium2.PdfMatrix().scale(612, 792))
            page.insert_obj(image)
            page.gen_content()
        pdf.save(folder / f"s{student:04}.pdf")


def wait_for_next(page: Page, reading: float) -> float:
    """Mark the open answer, and return the seconds until the next one can be read."""
    page.keyboard.type("s2")
    time.sleep(reading)
    start = time.perf_counter()
    with page.expect_navigation(wait_until="domcontentloaded"):
        page.keyboard.press("Enter")
    page.evaluate("document.querySelector('.page:not([hidden]) img')?.decode()")
    return time.perf_counter() - start


def mark_all(address: str, students: int, pauses: int) -> dict[str, list[float]]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS).new_page()
        page.goto(address)
        page.get_by_label("Your name").fill("Marker")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Written").click()
        page.wait_for_url("**/proof/s0000")
        return {
            "a second": [wait_for_next(page, reading=1) for _ in range(pauses)],
            "no time": [wait_for_next(page, reading=0) for _ in range(students - pauses)],
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--pages", type=int, default=10)
    options = parser.parse_args()
    print(machine())
    with TemporaryDirectory() as name:
        folder = Path(name)
        for path, text in {"problems/paper.py": SET, "reference/paper.py": ""}.items():
            (folder / path).parent.mkdir()
            (folder / path).write_text(text)
        hand_in(folder / "class", options.students, options.pages)
        size = sum(path.stat().st_size for path in (folder / "class").iterdir()) / 2**20
        seconds = timed(*GRADER, "grade", folder / "problems/paper.py", folder / "class", "--out", folder / "out")
        print(f"`grade` took in {options.students} scans of {options.pages} pages, {size:.0f} MB, in {seconds:.1f} s.")
        with subprocess.Popen([*GRADER, "review", str(folder / "out")], stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next(found[0] for line in server.stdout or () if (found := re.search(r"http\S+", line)))
                waits = mark_all(address, options.students, pauses=max(2, options.students // 5))
            finally:
                server.terminate()
        heading("Reading each for", "Answers", "Median wait", "95th percentile")
        for reading, times in waits.items():
            slow = quantiles(times, n=20, method="inclusive")[-1]
            row(reading, len(times), f"{median(times):.2f} s", f"{slow:.2f} s")
        if any(marks != {"proof": 2} for marks in marks_in(folder / "out", ["proof"]).values()):
            raise SystemExit("A mark is missing from grades.csv.")


if __name__ == "__main__":
    main()
