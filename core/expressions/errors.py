"""A mistake in a formula, with the place where it is."""

from ..errors import InputError

_CONTEXT = 14


class FormulaError(InputError):
    """A formula that cannot be read. Its `cause` quotes the text around the mistake.

    Attributes
    ----------
    text : str
        The whole formula.
    start, end : int
        The mistake is `text[start:end]`, which is empty if something is missing there.
    problem : str
        What is wrong, without the quotation.
    unknown : str or None
        The name that is not known, if that is the mistake.
    """

    def __init__(
        self, field: str, problem: str, text: str, start: int, end: int, unknown: str | None = None
    ) -> None:
        before, after = text[:start], text[end:]
        before = before if len(before) <= _CONTEXT else "…" + before[-_CONTEXT:]
        after = after if len(after) <= _CONTEXT else after[:_CONTEXT] + "…"
        marked = f"{before}→{text[start:end][: 2 * _CONTEXT]}{after}"
        super().__init__(field, f"{problem} (at → in “{marked}”)" if text.strip() else problem)
        self.args = (field, problem, text, start, end, unknown)
        self.problem, self.text, self.start, self.end = problem, text, start, end
        self.unknown = unknown
