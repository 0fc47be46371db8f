"""How a robot says that it is lost, even while it has nothing to do."""

from nodalong.core.actions import NO_ACTION, Progress


def loss(time: float, reason: str) -> Progress:
    """The report that ends a trial as `robot_failed`."""
    return Progress(time, NO_ACTION, "failed", reason)
