"""The worked examples of the bandwidth page."""

import math
from statistics import NormalDist

from ui.shell import Example


def _bell(size: int, mean: float, sd: float) -> list[str]:
    return [f"{NormalDist(mean, sd).inv_cdf((i + 0.5) / size):.3f}" for i in range(size)]


def _pasted(header: str, rows: list[str], **values: str) -> dict[str, str]:
    return {"data.source": "paste", "data.text": "\n".join([header, *rows]), **values}


_WAITS = [f"{-math.log(1 - (i + 0.5) / 120):.4f}" for i in range(120)]
_ARMS = [f"{x},control" for x in _bell(120, 10, 1.5)]
_ARMS += [f"{x},treated" for x in _bell(70, 10.5, 1.1) + _bell(60, 15.5, 1)]
_ROLLS = [f"{total},{25 * (6 - abs(total - 7))}" for total in range(2, 13)]
_HOURS = [f"{float(x) % 24:.2f}" for x in _bell(70, 0.5, 1.8) + _bell(50, 13, 1.5)]
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_TEMPERATURES = [
    f"{float(x):.1f},{month}"
    for index, month in enumerate(_MONTHS)
    for x in _bell(20, 11 - 9 * math.cos((index - 0.3) * math.pi / 6), 3 + math.cos(index / 2))
]

EXAMPLES = {
    "faithful": Example("Old Faithful's eruptions", {}),
    "five_points": Example("Five points, by hand", {"data.source": "paste", "h": "0.8", "at": "3"}),
    "penguins": Example("Penguins' flippers, by species", {"data.source": "penguins"}),
    "galaxies": Example("Galaxies: how many clusters?", {"data.source": "galaxies"}),
    "rivers": Example("Rivers, on a log axis", {"data.source": "rivers", "scale": "log_axis"}),
    "adaptive": Example("Rivers, with an adaptive h", {"data.source": "rivers", "adaptive": "1"}),
    "outlier": Example("One far outlier (made up)", _pasted("Value", [*_bell(100, 0, 1), "1e6"])),
    "bounded": Example("Waits, bounded at 0 (made up)", _pasted("Wait", _WAITS, low="0")),
    "hours": Example("Hours of the day (made up)", _pasted("Hour", _HOURS, period="24")),
    "months": Example(
        "Twelve groups (made up)",
        _pasted("Temperature,Month", _TEMPERATURES) | {"data.column.groups": "Month"},
    ),
    "groups": Example(
        "Two groups (made up)", _pasted("Score,Arm", _ARMS) | {"data.column.groups": "Arm"}
    ),
    "dice": Example(
        "Counts of dice totals (made up)",
        _pasted("Total,Rolls", _ROLLS, counts="1", bars="1")
        | {"data.column.values": "Total", "data.column.weights": "Rolls"},
    ),
}
