"""Opens a student's PDF or picture. This runs in a confined process, and no other process imports it."""

import re
from contextlib import suppress
from io import BytesIO
from statistics import median

import pypdfium2
from msgspec import msgpack
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener
from resvg_py import svg_to_bytes

from grader.documents.finding import TextLine
from grader.documents.markup import mark_up
from grader.documents.pinned import PinnedPage
from grader.runtime.serve import Channel

WIDTH = 1500
"""The pixels across a page, which is enough to read handwriting."""
TALLEST = 8000
MOST_LINES = 400


def warm() -> None:
    register_heif_opener()
    Image.init()
    Image.MAX_IMAGE_PIXELS = None  # The limit on the process's memory decides what is too large.


def serve(channel: Channel) -> None:
    """Answer one request. If the document is damaged, the process ends without an answer."""
    task, data, number = msgpack.decode(channel.receive())
    match task:
        case "read":
            channel.send(msgpack.encode(read(data, number)))
        case "draw":
            channel.send(draw(data, number))
        case "mark up":
            channel.send(mark_up(*msgpack.decode(data, type=tuple[str, list[PinnedPage], bytes, str])))
    with suppress(EOFError):
        channel.receive()  # A process that ended before its answer was read would be taken to have failed.


def read(data: bytes, most_pages: int) -> tuple[int, list[list[TextLine]]]:
    """Return the number of pages, and the lines of the first `most_pages`."""
    if not _is_pdf(data):
        count = getattr(Image.open(BytesIO(data)), "n_frames", 1)
        return count, [[] for _ in range(min(count, most_pages))]
    pdf = pypdfium2.PdfDocument(data)
    return len(pdf), [_lines(pdf[index]) for index in range(min(len(pdf), most_pages))]


def draw(data: bytes, number: int) -> bytes:
    """Return a page, counted from 1, as an upright JPEG."""
    picture = _pdf_page(data, number) if _is_pdf(data) else _picture(data, number)
    saved = BytesIO()
    picture.save(saved, "JPEG", quality=85)
    return saved.getvalue()


def _is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


def _lines(page: pypdfium2.PdfPage) -> list[TextLine]:
    text, (_, bottom, _, top) = page.get_textpage(), page.get_bbox()
    found = [line for line in re.finditer(r"\S[^\r\n]*", text.get_text_range()) if line.start() < text.count_chars()]
    sizes = [pypdfium2.raw.FPDFText_GetFontSize(text, line.start()) for line in found]
    usual_size = median([size for size, line in zip(sizes, found) for _ in line[0]] or [0])
    return [
        TextLine(
            depth=0 if page.get_rotation() else (top - text.get_charbox(line.start())[3]) / (top - bottom),
            text=line[0][:120],
            stands_out=size > 1.1 * usual_size or pypdfium2.raw.FPDFText_GetFontWeight(text, line.start()) >= 500,
        )
        for size, line in zip(sizes, found[:MOST_LINES])
    ]


def _pdf_page(data: bytes, number: int) -> Image.Image:
    pdf = pypdfium2.PdfDocument(data)
    pdf.init_forms()
    page = pdf[number - 1]
    width, height = page.get_size()
    return page.render(scale=min(WIDTH / width, TALLEST / height), prefer_bgrx=True, rev_byteorder=True).to_pil()


def _picture(data: bytes, number: int) -> Image.Image:
    if data.lstrip().startswith((b"<?xml", b"<svg", b"<!DOCTYPE svg")):
        data = bytes(svg_to_bytes(svg_string=data.decode(errors="replace"), width=WIDTH, dpi=96))
    opened = Image.open(BytesIO(data))
    opened.seek(number - 1)
    opened.draft("RGB", (WIDTH, WIDTH))
    picture = ImageOps.exif_transpose(opened)
    if picture.mode.startswith("I"):  # Converting 16 bits would turn all but the darkest grey to white.
        picture = picture.convert("I").point(lambda value: value / 256)
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((WIDTH, TALLEST), Image.Resampling.BILINEAR)
    if picture.mode == "RGBA":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return picture.convert("RGB")
