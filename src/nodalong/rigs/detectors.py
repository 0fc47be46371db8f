"""Opening a detector by what a rig file or a command calls it."""

from nodalong.rigs import parts
from nodalong.runtime.detectors import CheckedDetector


def open_detector(reference: str) -> CheckedDetector:
    """A new one, from `FILE.py:NAME` or an entry point."""
    return CheckedDetector(parts.make(reference, "detector"), reference)
