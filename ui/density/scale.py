"""The horizontal axis of a density, on which the values may be logarithms."""

from dataclasses import dataclass

import numpy as np

from core.types import Numbers
from ui.parts.figure import Figure

# Plain numbers at 1, 2 and 5 times the powers of ten.
LOG_TICKS = {"type": "log", "dtick": "D2", "tickformat": ",~g"}


@dataclass(frozen=True)
class Scale:
    """With `log`, estimates are of the logarithms, and are shown at the values themselves."""

    title: str
    log: bool = False
    revision: str = ""

    def shown(self, x: Numbers) -> Numbers:
        return np.exp(np.clip(x, -700, 700)) if self.log else x

    def figure(
        self, title: str, span: tuple[float, float], y_title: str | None = None, height: int = 340
    ) -> Figure:
        density = "Density of the logarithm" if self.log else "Density"
        figure = Figure(
            title, self.title, y_title or density, height=height, revision=self.revision
        )
        if self.log:
            ends = np.log10(self.shown(np.array(span)))
            ticks = LOG_TICKS if ends[1] - ends[0] < 4 else {"type": "log"}
            figure.x_axis(**ticks, range=ends.tolist())
        else:
            figure.x_axis(range=list(span), zeroline=False)
        return figure
