"""The error for text that can be read in two ways."""

from collections.abc import Mapping

from ..errors import InputError


class AmbiguityError(InputError):
    """The reader needs an option to go on.

    Attributes
    ----------
    doubt : str
        The line, its value, and the ways to read it.
    settings : dict
        For each option of `read_source` that would settle it, the values to try.
    """

    def __init__(self, doubt: str, settings: Mapping[str, str]) -> None:
        advice = ", or ".join(f"{option} to {values}" for option, values in settings.items())
        super().__init__(next(iter(settings)), f"{doubt}. Set {advice}")
        self.doubt, self.settings = doubt, dict(settings)
        self.args = (doubt, self.settings)  # what a copy is built from
