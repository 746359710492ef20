"""A stand-in for a container that is not on screen. Its controls give their values undrawn."""

from collections.abc import Callable
from typing import Any, Self, cast

from streamlit.delta_generator import DeltaGenerator


class _Nowhere:
    open = False

    def __init__(self, errors: DeltaGenerator | None) -> None:
        if errors is not None:
            self.error = errors.error

    def __getattr__(self, name: str) -> Callable[..., Self]:
        return lambda *args, **kwargs: self

    def columns(self, spec: list[float], **options: Any) -> list[Self]:
        return [self] * len(spec)


def nowhere(errors: DeltaGenerator | None = None) -> DeltaGenerator:
    """Takes any element and draws nothing, except that it passes errors on to `errors`."""
    return cast(DeltaGenerator, _Nowhere(errors))


def on_screen(place: DeltaGenerator) -> bool:
    return isinstance(place, DeltaGenerator)
