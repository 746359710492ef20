"""Reading pastes and uploads, on the page that does least with them afterwards."""

import io
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from benchmarks.features import Feature


def _reading(name: str, rows: int, save: Callable[[pd.DataFrame], str | bytes]) -> Feature:
    def values(rng: np.random.Generator, scale: int) -> Mapping[str, object]:
        table = pd.DataFrame(rng.normal(5000, 900, (rows * scale, 3)).round(2), columns=[*"xyz"])
        content = save(table)
        chosen = {"model": "normal", "data.column.values": "x"}
        if isinstance(content, str):
            return chosen | {"data.source": "paste", "data.text": content}
        return chosen | {"data.source": "upload", "data": content}

    return Feature(name, "shrinkage", values)


def _workbook(table: pd.DataFrame) -> bytes:
    table.to_excel(file := io.BytesIO(), index=False)
    return file.getvalue()


FEATURES = [
    _reading("paste 100 values on a line", 100, lambda t: ", ".join(map(str, t["x"]))),
    _reading("paste 100 rows of cells", 100, lambda t: t.to_csv(sep="\t", index=False)),
    _reading("upload 10⁵ rows of CSV", 10**5, lambda t: t.to_csv(index=False).encode()),
    _reading(
        "upload 10⁴ rows, UTF-16 with decimal commas",
        10**4,
        lambda t: t.to_csv(sep=";", decimal=",", index=False).encode("utf-16"),
    ),
    _reading(
        "upload 10⁴ rows with thousands separators",
        10**4,
        lambda t: t.to_csv(sep="\t", float_format="{:,.2f}".format, index=False).encode(),
    ),
    _reading("upload 2,000 rows of xlsx", 2000, _workbook),
]
