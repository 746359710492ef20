"""Read a table from a file or from pasted text, as people save and type them."""

from .reader import read_source, read_table
from .reading import Reading
from .workbook import sheet_names

__all__ = ["Reading", "read_source", "read_table", "sheet_names"]
