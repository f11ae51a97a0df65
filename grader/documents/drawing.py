"""Opens a student's PDF or picture. This runs in a confined process, and no other process imports it."""

import re
from io import BytesIO

import pypdfium2
from msgspec import msgpack
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener
from resvg_py import svg_to_bytes

from grader.runtime.serve import Channel

WIDTH = 1500
"""The pixels across a page, which is enough to read handwriting."""
TALLEST = 8000


def warm() -> None:
    register_heif_opener()
    Image.init()
    Image.MAX_IMAGE_PIXELS = None  # The limit on the process's memory decides what is too large.


def serve(channel: Channel) -> None:
    """Answer one request. If the document is damaged, the process ends without an answer."""
    task, data, number = msgpack.decode(channel.receive())
    channel.send(draw(data, number) if task == "draw" else msgpack.encode(read(data, number)))


def read(data: bytes, most_pages: int) -> tuple[int, list[list[tuple[float, str]]]]:
    """Return the number of pages, and for the first `most_pages` how far down each line is, and how it starts."""
    if not _is_pdf(data):
        count = getattr(Image.open(BytesIO(data)), "n_frames", 1)
        return count, [[] for _ in range(min(count, most_pages))]
    pdf = pypdfium2.PdfDocument(data)
    return len(pdf), [_lines(pdf[index]) for index in range(min(len(pdf), most_pages))]


def draw(data: bytes, number: int) -> bytes:
    """Return a page, counted from 1, as an upright JPEG."""
    picture = _pdf_page(data, number) if _is_pdf(data) else _picture(data, number)
    saved = BytesIO()
    picture.save(saved, "JPEG", quality=85, subsampling=0)
    return saved.getvalue()


def _is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


def _lines(page: pypdfium2.PdfPage) -> list[tuple[float, str]]:
    text, (_, bottom, _, top) = page.get_textpage(), page.get_bbox()

    def depth(index: int) -> float:
        if page.get_rotation() or index >= text.count_chars():
            return 0.0
        return (top - text.get_charbox(index)[3]) / (top - bottom)

    lines = list(re.finditer(r"\S[^\r\n]*", text.get_text_range()))[:200]
    return [(depth(line.start()), line[0][:120]) for line in lines]


def _pdf_page(data: bytes, number: int) -> Image.Image:
    pdf = pypdfium2.PdfDocument(data)
    pdf.init_forms()
    page = pdf[number - 1]
    width, height = page.get_size()
    return page.render(scale=min(WIDTH / width, TALLEST / height)).to_pil().convert("RGB")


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
