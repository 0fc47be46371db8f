"""Pictures for the screen. They are scaled down here, since a robot's tablet is slow."""

import io
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG

from nodalong.core.errors import InputError

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")
SCREEN_SIZE = (1280, 800)
MAX_BYTES, MAX_PIXELS = 50_000_000, 80_000_000


def picture_as_jpeg(path: Path, size: tuple[int, int] = SCREEN_SIZE) -> bytes:
    """The picture upright, on white, no larger than `size` and without its metadata."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        raise InputError(f"there is no picture {path}") from None
    if not S_ISREG(status.st_mode):
        raise InputError(f"{path} is not a file")
    if status.st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for a picture")
    return _scaled(path, size, status.st_mtime_ns)


@lru_cache(maxsize=256)
def _scaled(path: Path, size: tuple[int, int], changed: int) -> bytes:
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise InputError(f"{path} is over the limit of {MAX_PIXELS // 10**6} megapixels")
            opened.draft(None, (max(size), max(size)))
            upright = ImageOps.exif_transpose(opened)
            deep = upright.mode.startswith("I;16")
            image = (upright.point(lambda level: level / 257) if deep else upright).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"{path} cannot be read as a picture. Use PNG or JPEG") from None
    image.thumbnail(size)
    sheet, packed = Image.new("RGB", image.size, "white"), io.BytesIO()
    sheet.paste(image, mask=image)
    sheet.save(packed, "JPEG", quality=90 if size == SCREEN_SIZE else 70)
    return packed.getvalue()
