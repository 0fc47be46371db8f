"""Finding every picture that a dialog can show, when it is loaded."""

import glob
from collections.abc import Iterator, Mapping
from pathlib import Path

from nodalong.behaviors.dialog.dialog import Dialog, walk
from nodalong.behaviors.dialog.step_base import Location
from nodalong.behaviors.dialog.steps import content_of
from nodalong.behaviors.dialog.text import filled, names_in
from nodalong.behaviors.dialog.variables import forms_of, possible_values
from nodalong.core.errors import InputError, unknown_name
from nodalong.files.output import hash_of
from nodalong.files.pictures import SUFFIXES, picture_as_jpeg
from nodalong.files.strict import folded

MAX_PICTURES = 2000
_ANYTHING = "\0"


def with_pictures(dialog: Dialog) -> tuple[Dialog, list[tuple[Location, str]]]:
    """The dialog with its `pictures` filled in, and where one is missing or unreadable."""
    files: dict[str, Path] = {}
    faults: list[tuple[Location, str]] = []
    for place in walk(*dialog.roots()):
        if not ((content := content_of(place.step)) and content.picture):
            continue
        try:
            for name in _names(content.picture, content._folder, dialog):
                if files.setdefault(name, path := content._folder / name) != path:
                    raise InputError(f"two different pictures are both called {name!r}")
                if len(files) > MAX_PICTURES:
                    raise InputError(f"a dialog can show at most {MAX_PICTURES} pictures")
                picture_as_jpeg(path)
        except InputError as error:
            faults.append(((*place.location, "show"), str(error)))
    if faults or not files:
        return dialog, faults
    whole = dialog.model_copy(update={"pictures": {n: hash_of(p)[:16] for n, p in files.items()}})
    whole._picture_files = files
    return whole, []


def require_pictures(dialog: Dialog, variables: Mapping[str, str]) -> None:
    """Those that these starting values name, such as a condition's."""
    given = {folded(name): value for name, value in variables.items()}
    for content in filter(None, (content_of(place.step) for place in walk(*dialog.roots()))):
        if all(folded(name) in given for name in names_in(content.picture)):
            name = filled(content.picture, lambda variable: given[folded(variable)])
            if name and name not in dialog.pictures:
                raise unknown_name("picture", name, dialog.pictures)


def _names(picture: str, folder: Path, dialog: Dialog) -> Iterator[str]:
    """Where a variable could be anything, each picture that fits the name can be shown."""
    for form in forms_of(picture, possible_values(dialog), MAX_PICTURES, empty=True):
        if not names_in(form):
            yield from filter(None, [form])
            continue
        if all(dialog.variables.get(name) for name in names_in(form)):
            yield (usual := filled(form, dialog.variables.__getitem__))
            # A bare variable stands for any picture beside its starting value.
            form = (
                (Path(usual).parent / form).as_posix() if filled(form, lambda _: "") == "" else form
            )
        pattern = glob.escape(filled(form, lambda _: _ANYTHING)).replace(_ANYTHING, "*")
        found = glob.glob(pattern, root_dir=folder)  # noqa: PTH207 (It takes absolute names too.)
        if not (fitting := sorted(n for n in found if n.lower().endswith(SUFFIXES))):
            raise InputError(f"no picture in {folder} fits {picture!r}")
        yield from (Path(name).as_posix() for name in fitting)
