"""The one exception that bad input raises."""


class InputError(ValueError):
    """Input that cannot be used: `field` names the argument, `cause` quotes the value."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(field, cause)
        self.field = field
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.field}: {self.cause}"
