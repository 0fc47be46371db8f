"""The methods that are built in, and those that other packages add."""

import logging
from importlib.metadata import entry_points

from nodalong.core.errors import unknown_name
from nodalong.learning import face_network, feature_fusion, stride, yu_tapus
from nodalong.learning.depth import saleh
from nodalong.learning.faces import methods as faces
from nodalong.learning.method import Method
from nodalong.learning.voice import prosody, saranya
from nodalong.perception.recognisers import ENTRY_POINTS

log = logging.getLogger(__name__)

_BUILT_IN = (
    stride.METHOD,
    *yu_tapus.METHODS,
    face_network.METHOD,
    *faces.METHODS,
    *saleh.METHODS,
    prosody.METHOD,
    saranya.METHOD,
    feature_fusion.METHOD,
)


def all_methods() -> dict[str, Method]:
    """Another package's broken method is named, and does not take the rest down with it."""
    found = {method.name: method for method in _BUILT_IN}
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            method = entry.load()
            if not isinstance(method, Method) or method.name != entry.name or entry.name in found:
                raise TypeError("it must be a Method of that name, and the name must be new")
            found[entry.name] = method
        except Exception as error:
            log.warning("The method %s (%s) is left out: %s", entry.name, entry.value, error)
    return found


def method_named(name: str) -> Method:
    methods = all_methods()
    if name not in methods:
        raise unknown_name("method", name, methods)
    return methods[name]
