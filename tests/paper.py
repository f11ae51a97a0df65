"""Builds the documents that students hand in: typed PDFs, scans, photos and notebooks with figures."""

import base64
import io

from handed_in import code
from PIL import Image

RED, GREEN, BLUE = (200, 30, 30), (30, 160, 60), (30, 60, 200)


def typed_pdf(*pages):
    """A PDF with text. Each page is a list of lines, which are spread down it."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>"]
    for lines in pages:
        shown = "".join(f"({line}) Tj 0 -{680 // max(len(lines), 8)} Td " for line in lines)
        stream = f"BT /F 14 Tf 72 730 Td {shown}ET"
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
        resources = "/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects)} 0 R>>")
    kids = " ".join(f"{5 + 2 * at} 0 R" for at in range(len(pages)))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    text, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        offsets += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{offsets}trailer\n<</Size {size}/Root 1 0 R>>\n"
    return f"{text}{table}startxref\n{len(text)}\n%%EOF\n".encode()


def saved(image, format, **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def picture(colour, format="PNG", size=(320, 240)):
    return saved(Image.new("RGB", size, colour), format)


def scan(*colours):
    """A PDF without text, with a page of each colour."""
    first, *rest = (Image.new("RGB", (425, 550), colour) for colour in colours)
    return saved(first, "PDF", save_all=True, append_images=rest)


def photo(format):
    """As a phone that was held upright saves it: on its side, with a note to turn it. Upright, its top is red."""
    from pillow_heif import register_heif_opener

    register_heif_opener()
    image = Image.new("RGB", (256, 128), BLUE)
    image.paste(RED, (0, 0, 128, 128))
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image, format, exif=exif.tobytes())


def encoded(data):
    return base64.b64encode(data).decode()


def plotted(source, png):
    """A cell of code with the figure that it drew."""
    return code(source, outputs=[{"output_type": "display_data", "metadata": {}, "data": {"image/png": encoded(png)}}])


def colour_at(jpeg, x=0.5, y=0.5):
    """The nearest of our colours, or of white and black, at a place of a drawn page."""
    image = Image.open(io.BytesIO(jpeg))
    pixel = image.getpixel((int(x * image.width), int(y * image.height)))
    known = [RED, GREEN, BLUE, (255, 255, 255), (0, 0, 0)]
    return min(known, key=lambda colour: sum(abs(a - b) for a, b in zip(colour, pixel)))
