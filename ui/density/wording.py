"""Phrases that the density pages share."""

from collections.abc import Sequence

SHORT_NAMES = {
    "auto": "Automatic",
    "sj": "Sheather-Jones",
    "isj": "Improved SJ",
    "nrd0": "Silverman",
    "nrd": "Scott",
    "ucv": "UCV",
    "bcv": "BCV",
}


def listed(parts: Sequence[str], most: int = 5) -> str:
    """The parts as a list in a sentence, cut short after `most` of them."""
    if len(parts) > most + 1:
        parts = [*parts[:most], f"{len(parts) - most} more"]
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
