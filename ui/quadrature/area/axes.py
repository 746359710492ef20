"""What the nodes and the values are called, and how a node reads as a number or a date."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core.dates import TimeScale
from ui.parts.figure import Figure
from ui.parts.text import literal, near

_STEPS = {unit: np.array(1, f"timedelta64[{unit}]").astype("timedelta64[ms]") for unit in "Dhms"}
_BRACKETED_UNIT = re.compile(r"[(\[]([^()\[\]]+)[)\]]\s*$")


@dataclass(frozen=True)
class Axes:
    """The headings of the two columns, if they have any, and the nodes' unit of time."""

    node: str | None = None
    value: str | None = None
    scale: TimeScale | None = None

    @property
    def dated(self) -> bool:
        return self.scale is not None and self.scale.origin is not None

    @property
    def node_title(self) -> str:
        title = self.node or "t"
        return f"{title} ({self.scale.unit})" if self.scale and not self.dated else title

    @property
    def value_title(self) -> str:
        return self.value or "Value"

    @property
    def area_unit(self) -> str:
        """Such as ", in units of `mg/L` × `h`": the headings' units, or else the headings."""
        if not (self.node or self.scale):
            return ""
        along = self.scale.unit if self.scale else literal(_unit(self.node or ""), 30)
        height = literal(_unit(self.value), 30) if self.value else "value"
        return f", in units of {height} × {along}"

    def text(self, node: float, precision: float) -> str:
        """A node for a sentence, told apart from one that lies `precision` away."""
        if self.scale is None:
            return near(node, precision, 3)
        if not self.dated:
            return f"{near(node, precision, 3)} {self.scale.unit}"
        moment, step = self.scale.dates(node), np.ptp(self.scale.dates(np.array([0, precision])))
        unit = next((name for name, size in _STEPS.items() if step >= size), "s")
        moment = (moment + _STEPS[unit] // 2).astype(f"datetime64[{unit}]")
        if moment == moment.astype("datetime64[D]"):
            return str(moment.astype("datetime64[D]"))
        return str(moment.astype("datetime64[s]")).replace("T", " ").removesuffix(":00")

    def along(self, nodes: ArrayLike) -> Any:
        """Nodes as x values. Plotly reads numbers on a date axis as Unix milliseconds."""
        numbers = np.asarray(nodes, dtype=float)
        if self.scale is None or not self.dated:
            return numbers
        milliseconds = self.scale.dates(np.nan_to_num(numbers)).astype(float)
        return np.where(np.isnan(numbers), np.nan, milliseconds)

    def cells(self, nodes: ArrayLike) -> Any:
        """Nodes as a table's column."""
        numbers = np.asarray(nodes, dtype=float)
        if self.scale is None or not self.dated:
            return numbers
        return np.datetime_as_string(self.scale.dates(numbers), "auto").tolist()

    def figure(self, title: str, y_title: str, height: int, revision: str = "") -> Figure:
        """A figure with the nodes along its x axis."""
        figure = Figure(title, self.node_title, y_title, height=height, revision=revision)
        if self.dated:
            figure.x_axis(type="date")
        return figure


def _unit(heading: str) -> str:
    found = _BRACKETED_UNIT.search(heading)
    return found[1] if found else heading
