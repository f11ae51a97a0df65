"""Puts feedback and pinned pages into one PDF or picture, for platforms that take no web page. It runs confined."""

import textwrap
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from grader.documents.pinned import PinnedPage

WIDTH, MARGIN, LINE_HEIGHT, LETTERS_PER_LINE, LINES_PER_SHEET = 1500, 60, 40, 88, 46
COLOUR = "#c2410c"


def mark_up(text: str, pages: list[PinnedPage], font_file: bytes, format: str) -> bytes:
    """Return the text, and then each page below its comments. A `format` other than "PDF" gives one tall picture."""
    font = ImageFont.truetype(BytesIO(font_file), 26)
    lines = _wrapped(text)
    sheets = [_sheet(lines[at : at + LINES_PER_SHEET], font) for at in range(0, len(lines), LINES_PER_SHEET)]
    for page in pages:
        comments = [f"({number}) {pin.text}" for number, pin in enumerate(page.pins, 1)]
        heading = _sheet(_wrapped("\n".join([page.pins[0].place, *comments])), font)
        sheets.append(_stacked([heading, _with_pins(page, font)]))
    first, *rest = sheets if format == "PDF" else [_stacked(sheets)]
    saved = BytesIO()
    first.save(saved, format, save_all=bool(rest), append_images=rest, resolution=180)
    return saved.getvalue()


def _wrapped(text: str) -> list[str]:
    return [part for line in text.split("\n") for part in textwrap.wrap(line, LETTERS_PER_LINE) or [""]]


def _sheet(lines: list[str], font: ImageFont.FreeTypeFont) -> Image.Image:
    sheet = Image.new("RGB", (WIDTH, 2 * MARGIN + LINE_HEIGHT * len(lines)), "white")
    for number, line in enumerate(lines):
        ImageDraw.Draw(sheet).text((MARGIN, MARGIN + LINE_HEIGHT * number), line, "black", font)
    return sheet


def _with_pins(page: PinnedPage, font: ImageFont.FreeTypeFont) -> Image.Image:
    picture = Image.open(BytesIO(page.jpeg)).convert("RGB")
    pen = ImageDraw.Draw(picture)
    for number, pin in enumerate(page.pins, 1):
        x, y = pin.x * picture.width, pin.y * picture.height
        pen.ellipse((x - 20, y - 20, x + 20, y + 20), COLOUR, "white", 2)
        pen.text((x, y), str(number), "white", font, anchor="mm")
    return picture


def _stacked(pictures: list[Image.Image]) -> Image.Image:
    stack, top = Image.new("RGB", (WIDTH, sum(picture.height for picture in pictures)), "white"), 0
    for picture in pictures:
        stack.paste(picture, ((WIDTH - picture.width) // 2, top))
        top += picture.height
    return stack
