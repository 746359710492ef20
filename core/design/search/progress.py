"""Progress reports. A callback may raise to stop the work, so every long loop calls one."""

from ...types import Progress


def portion(progress: Progress | None, start: float = 0.0, end: float = 1.0) -> Progress:
    """A callback for one part of a task, which maps its 0 to `start` and its 1 to `end`."""

    def report(done: float) -> None:
        if progress:
            progress(start + (end - start) * min(done, 1.0))

    return report


def holding(progress: Progress | None, done: float) -> Progress:
    """A callback that keeps reporting `done`, for a step whose own length is not known."""
    return portion(progress, done, done)
