"""The quick way through a long table: a block that holds nothing unusual is parsed by Arrow.

The first block always takes the careful way, and shows each column's type. Arrow refuses a later
block at any cell that does not fit those types, and that block then takes the careful way too.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv

from .cells import BREAK, tidy
from .lines import line_ends
from .separators import NONE

Cells: TypeAlias = "np.ndarray | pd.Series"  # numbers, or text
_TYPES = {"i": pa.int64(), "f": pa.float64()}
_MISSING = ["", "NA", "N/A", "NaN", "nan", "NULL", "null"]


def parse_plain(
    block: bytes, separator: str, decimal: str, kinds: Sequence[str]
) -> list[Cells] | None:
    """The columns of a block, or None if it needs care. `kinds` are "i", "f", or "O" for text."""
    if separator.startswith(" ") or _may_hide_asides(block, kinds):
        return None
    types = {str(j): _TYPES.get(kind, pa.string()) for j, kind in enumerate(kinds)}
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(block),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(block) + 1, column_names=list(types)
            ),
            pyarrow.csv.ParseOptions(delimiter="\x1f" if separator == NONE else separator),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=types, null_values=_MISSING, decimal_point=decimal
            ),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != line_ends(block) + (not block.endswith(b"\n")):
        return None  # blank lines, or a quote that swallows some
    only_spaces = (
        "O" in kinds and block.isascii() and b"'" not in block and BREAK.encode() not in block
    )
    columns = [
        cells.to_numpy() if kind in _TYPES else _text(cells, only_spaces)
        for kind, cells in zip(kinds, table.columns, strict=True)
    ]
    has_gaps = all(table[j].null_count for j, kind in enumerate(kinds) if kind in _TYPES)
    return None if has_gaps and _has_empty_row(block, columns) else columns


def _may_hide_asides(block: bytes, kinds: Sequence[str]) -> bool:
    """A comment fails as a number, but may pass for a label. Arrow takes ` "a"` literally."""
    if "O" not in kinds:
        return False
    marks = (b"\n#", b"\n//", b' "')
    found = any(mark[-1:] in block and mark in block for mark in marks)
    return found or block.startswith((b"#", b"//")) or not set(kinds) & set(_TYPES)


def _text(cells: pa.ChunkedArray, only_spaces: bool) -> pd.Series:
    if only_spaces:
        return pd.Series(pyarrow.compute.ascii_trim_whitespace(cells), dtype="str")
    coded = cells.combine_chunks().dictionary_encode()
    distinct = pa.array(map(tidy, coded.dictionary.to_pylist()), pa.string())
    return pd.Series(distinct.take(coded.indices), dtype="str")


def _has_empty_row(block: bytes, columns: Sequence[Cells]) -> bool:
    if len(columns) == 1:
        return b'"' in block  # without quotes, an empty row is a blank line
    empty = [
        np.asarray(cells == "") if cells.dtype.kind == "O" else np.isnan(cells) for cells in columns
    ]
    return bool(np.all(empty, axis=0).any())
