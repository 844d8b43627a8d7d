"""A picture of the auditor's as a block, once it is known that every format can show it."""

import io
import warnings
from base64 import b64encode
from xml.etree import ElementTree

from PIL import Image, ImageOps

from auditlib.errors import InputError
from auditlib.results.markdown import Block

MOST_PIXELS = 25_000_000
FULL_WIDTH = 760
"""In CSS pixels."""


def picture(body: bytes, alt: str, where: str, width: float | None = None) -> Block:
    """`where` names it in a message. By default it is as wide as it has pixels."""
    try:
        mime, natural = _vector(body) if b"<svg" in body[:4096] else _raster(body)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise InputError(
            f"{where} is not a picture that can be exported. Save it as a PNG or JPEG of up to "
            f"{MOST_PIXELS // 10**6} million pixels, or as an SVG that needs no other file."
        ) from None
    content = {"mime": mime, "data": b64encode(body).decode(), "alt": alt}
    return {"kind": "image", **content, "width": round(min(width or natural, FULL_WIDTH))}


def _raster(body: bytes) -> tuple[str, int]:
    with warnings.catch_warnings(action="ignore"):  # of a size that is refused here anyway
        image = Image.open(io.BytesIO(body), formats=["PNG", "JPEG"])
    if image.width * image.height > MOST_PIXELS:
        raise ValueError
    return "image/png" if image.format == "PNG" else "image/jpeg", ImageOps.exif_transpose(
        image
    ).width


def _vector(body: bytes) -> tuple[str, int]:
    """The PDF would leave out embedded HTML, and both formats anything that is linked."""
    for element in ElementTree.fromstring(body).iter():
        links = [value for name, value in element.items() if name.endswith("href")]
        linked = element.tag.endswith("}image") and not all(x.startswith("data:") for x in links)
        if linked or element.tag.endswith("}foreignObject"):
            raise ValueError
    return "image/svg+xml", FULL_WIDTH
