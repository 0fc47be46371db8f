"""Results in a folder that a user also writes to. Only our own unchanged files are replaced.

A hidden list in the folder holds the hash of each file that nodalong wrote there.
"""

import hashlib
import logging
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import msgspec

from nodalong.core.errors import InputError
from nodalong.files.atomic import require_writable, write_atomically

log = logging.getLogger(__name__)

LIST = ".nodalong-files.json"
_DRAFT = ".nodalong-draft-"


class OutputFolder:
    """A folder of results.

    After `replacing`, `placed` has the path that each new file got, by its name.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.placed: dict[str, Path] = {}

    def require_free(self, names: Iterable[str]) -> None:
        """Refuse before the work, if a result would take the name of someone's own file."""
        require_writable(self.path)
        known = self._known()
        for name in names:
            if not self._is_free(name, known):
                raise InputError(
                    f"{self.path / name} is never replaced, since nodalong did not write it or it "
                    "has changed since. Move it, or name another place."
                )

    def write(self, name: str, content: bytes) -> None:
        """Save one file, or refuse."""
        digest, path = hashlib.sha256(content).hexdigest(), self.path / name
        if hash_of(path) != digest:
            self.require_free([name])
        known = self._known()
        self._save(known | {name: [*known.get(name, [])[-1:], digest]})
        write_atomically(path, content)

    @contextmanager
    def replacing(self, whole: bool = True) -> Iterator[Path]:
        """Build in the folder that this gives. Nothing changes unless the block ends well.

        With `whole`, our earlier files that were not built again are erased.
        """
        require_writable(self.path)
        self.path.mkdir(parents=True, exist_ok=True)
        self._erase_drafts()
        with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=self.path) as draft:
            yield Path(draft)
            self._swap(Path(draft), whole)

    def own_files(self) -> list[Path]:
        known = self._known()
        return [self.path / name for name in known if hash_of(self.path / name) in known[name]]

    def erase(self) -> None:
        """Erase our own files, and the folder if that empties it."""
        self._erase_drafts()
        self._erase(self.own_files())
        (self.path / LIST).unlink(missing_ok=True)
        with suppress(OSError):
            self.path.rmdir()

    def _swap(self, draft: Path, whole: bool) -> None:
        known, fresh, moves = self._known(), {}, {}
        for file in sorted(path for path in draft.rglob("*") if path.is_file()):
            wanted, digest = file.relative_to(draft).as_posix(), hash_of(file)
            name = self._name_for(wanted, digest, known)
            self.placed[wanted], fresh[name] = self.path / name, [digest]
            if self._is_free(name, known):
                moves[file] = self.path / name
        # Both versions are listed while the files move, so a kill disowns neither.
        self._save(known | {name: known.get(name, []) + fresh[name] for name in fresh})
        for file, target in moves.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(file, target)
        if whole:
            earlier = (name for name in known if name not in fresh and self._is_free(name, known))
            self._erase([self.path / name for name in earlier])
        self._save(fresh if whole else known | fresh)

    def _name_for(self, wanted: str, digest: str, known: dict[str, list[str]]) -> str:
        path = Path(wanted)
        if self._is_free(wanted, known) or hash_of(self.path / wanted) == digest:
            return wanted
        # Coding an ELAN file in place is ordinary, and an equal copy beside it would be clutter.
        if path.suffix == ".eaf" and digest in known.get(wanted, ()):
            return wanted
        names = (path.with_stem(f"{path.stem}.new{n if n > 1 else ''}") for n in count(1))
        name = next(each.as_posix() for each in names if self._is_free(each.as_posix(), known))
        log.warning(
            "warning: %s is yours, or was changed, so it is kept. The new one is %s",
            *(self.path / wanted, self.path / name),
        )
        return name

    def _is_free(self, name: str, known: dict[str, list[str]]) -> bool:
        path = self.path / name
        return not path.is_symlink() and (not path.exists() or hash_of(path) in known.get(name, ()))

    def _erase(self, files: list[Path]) -> None:
        for file in files:
            file.unlink(missing_ok=True)
        for folder in {file.parent for file in files} - {self.path}:
            with suppress(OSError):
                folder.rmdir()

    def _erase_drafts(self) -> None:
        """Those that a killed process left."""
        for draft in self.path.glob(f"{_DRAFT}*"):
            shutil.rmtree(draft, ignore_errors=True)

    def _known(self) -> dict[str, list[str]]:
        """Without a readable list, nothing counts as ours."""
        try:
            known = msgspec.json.decode((self.path / LIST).read_bytes(), type=dict[str, list[str]])
        except (OSError, ValueError, RecursionError, msgspec.DecodeError):
            return {}
        return {
            name: [digest for digest in digests if digest]
            for name, digests in known.items()
            if not Path(name).anchor and ".." not in Path(name).parts
        }

    def _save(self, known: dict[str, list[str]]) -> None:
        write_atomically(self.path / LIST, msgspec.json.encode(known))


def write_output(path: Path, content: bytes) -> None:
    """Save a file that a user named, unless that would replace one of their own."""
    OutputFolder(path.parent).write(path.name, content)


def hash_of(path: Path) -> str:
    """Empty for what is not a readable file."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
