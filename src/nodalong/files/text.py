"""Opening a text file that a user brings, plain or gzipped, within a limit on its size."""

import gzip
import zlib
from collections.abc import Generator
from pathlib import Path

from nodalong.core.errors import InputError

# An hour of OpenFace with every column, at 60 frames/s, is about 1 GiB.
MAX_CHARACTERS = 2 << 30
MAX_LINE_CHARACTERS = 1 << 24
MAX_EMPTY_LINES = 1_100_000  # One after another. A spreadsheet has 1,048,576 rows.


def read_lines(
    path: Path, longest: int = MAX_LINE_CHARACTERS, block: int = 0
) -> Generator[str, None, None]:
    """The lines of a UTF-8 file, one at a time, each ending in a plain newline if in any.

    With `block`, as many whole lines come at a time as make up that many characters.
    """
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        size, total, empty = path.stat().st_size, 0, 0
        with opener(path, "rt", encoding="utf-8-sig") as file:
            while line := file.read(block) + file.readline(longest + 1):
                total += len(line)
                if max(size, total) > MAX_CHARACTERS:
                    raise InputError(f"{path} is over the limit of 2 GiB of text. Split it.")
                if len(line) > block + longest:
                    raise InputError(f"{path} has a line over the limit of {longest >> 20} MiB")
                if (empty := empty + line.count("\n") if line.isspace() else 0) > MAX_EMPTY_LINES:
                    raise InputError(f"{path} is over the limit of {MAX_EMPTY_LINES:,} empty lines")
                yield line
    except UnicodeDecodeError as error:
        raise InputError(f'{path} is not UTF-8 text. Save a table as "CSV UTF-8".') from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (EOFError, zlib.error) as error:
        raise InputError(f"{path} is damaged or cut short") from error
