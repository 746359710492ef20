"""The largest tables that are read. The limit on a file's size is in core/limits.py."""

from ..errors import InputError

ROWS = 30_000_000
COLUMNS = 5_000
CELLS = 50_000_000
WORKBOOK_CELLS = 12_000_000  # in the rectangle from A1 to a sheet's last value
UNPACKED_BYTES = 600 * 2**20  # all the parts of a workbook together
WORKBOOK_TEXT_BYTES = 100 * 2**20  # the text in a sheet's cells, and each part that is no sheet


def within(amount: int, limit: int, what: str) -> None:
    """Refuse the table if it has more of `what` than the limit."""
    if amount > limit:
        raise InputError("table", f"it has {amount:,} {what}; the limit is {limit:,}")
