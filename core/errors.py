"""The one exception that bad input raises."""


class InputError(ValueError):
    """Input that cannot be used.

    Attributes
    ----------
    field : str
        The name of the argument.
    cause : str
        What is wrong with it, quoting the value.
    index : int or None
        Where the argument is an array, the index of its first bad value.
    """

    def __init__(self, field: str, cause: str, index: int | None = None) -> None:
        super().__init__(field, cause, index)
        self.field = field
        self.cause = cause
        self.index = index

    @property
    def detail(self) -> str:
        """The cause, with the bad value's position counted from 1."""
        return self.cause if self.index is None else f"{self.cause} at position {self.index + 1}"

    def __str__(self) -> str:
        return f"{self.field}: {self.detail}"
