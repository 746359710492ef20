"""Read a table from a file or from pasted text."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import charset_normalizer
import numpy as np
import pandas as pd

from .errors import InputError
from .types import Floats


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, with notes on how it was read."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    @property
    def numeric_names(self) -> list[str]:
        return list(self.frame.select_dtypes("number").columns)

    @property
    def rows(self) -> int:
        return len(self.frame)

    def numbers(self, name: str) -> Floats:
        """A column as floats, with NaN where a cell is missing."""
        column = self.frame[name]
        parsed = pd.to_numeric(column, errors="coerce")
        text = parsed.isna() & column.notna()
        if text.any():
            row = int(np.argmax(text))
            raise InputError(name, f"row {row + 1} holds {column.iloc[row]!r}, not a number")
        return parsed.to_numpy(dtype=float)

    def labels(self, name: str) -> list[str]:
        """A column as text, with "" where a cell is missing."""
        return self.frame[name].astype(str).fillna("").tolist()


def read_source(source: bytes | str) -> Reading:
    """Read a file's bytes, or pasted text."""
    if isinstance(source, bytes):
        encodings = ["ascii", "utf_8", "utf_16", "cp1252"]
        source = str(
            charset_normalizer.from_bytes(source, cp_isolation=encodings, threshold=1.0).best()
        )
    if not source.strip():
        raise InputError("table", "it is empty")
    try:
        first = pd.read_csv(io.StringIO(source), header=None, nrows=1)
        headed = first.select_dtypes("number").empty
        frame = pd.read_csv(io.StringIO(source), header=0 if headed else None)
    except pd.errors.ParserError as error:
        raise InputError("table", str(error)) from None
    if not headed:
        frame.columns = [f"column {i + 1}" for i in range(frame.shape[1])]
    return Reading(frame)


def read_table(path_or_file: str | Path | IO[bytes] | IO[str]) -> pd.DataFrame:
    """The table in a file, with numbers as numbers."""
    if isinstance(path_or_file, str | Path):
        return read_source(Path(path_or_file).read_bytes()).frame
    return read_source(path_or_file.read()).frame
