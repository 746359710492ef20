"""Where a function jumps or has a corner, so that quadrature need not straddle the place.

Each search works on many functions at once, one a row, and pads its rows to a common length with
the first point of each row's grid.
"""

from collections.abc import Callable

import numpy as np

from ..types import Floats, Ints

# Takes the rows' indices and a row of points for each. Gives a stack of values at those points.
Switches = Callable[[Ints, Floats], Floats]

_SECTIONS = np.linspace(0, 1, 13)
_MOST_A_ROW = 48


def sign_changes(switches: Switches, grid: Floats, rounds: int = 2) -> Floats:
    """The points at which any of the switches changes sign, for rows of rising points.

    Each bracket is cut to a twelfth `rounds` times, and then by a secant. The roots then join the
    grid for a second scan: the root of x − 1 shows both roots of |x − 1| − 0.001.
    """
    found = _scan(switches, grid, rounds)
    if not found.size:
        return found
    finer = np.sort(np.hstack([grid, found]), axis=1)
    again = _scan(switches, finer, rounds, known=found)
    return np.hstack([found, again])


def _scan(switches: Switches, grid: Floats, rounds: int, known: Floats | None = None) -> Floats:
    values = switches(np.arange(len(grid)), grid)
    sides = np.where(np.isnan(values), 2, values > 0)
    changes = sides[..., 1:] != sides[..., :-1]
    if known is not None:
        # A switch that changes sign once in a row has had its root found already.
        changes &= changes.sum(axis=-1, keepdims=True) > 1
    rows, which, cells = np.nonzero(changes.transpose(1, 0, 2))
    if not len(rows):
        return grid[:, :0]
    low, high, each = grid[rows, cells], grid[rows, cells + 1], np.arange(len(rows))
    for _ in range(rounds):
        tried = low[:, None] * (1 - _SECTIONS) + high[:, None] * _SECTIONS
        values = switches(rows, tried)[which, each]
        sides = np.where(np.isnan(values), 2, values > 0)
        cell = (sides[:, 1:] != sides[:, :1]).argmax(axis=1)
        low, high = tried[each, cell], tried[each, cell + 1]
    with np.errstate(all="ignore"):
        share = values[each, cell] / (values[each, cell] - values[each, cell + 1])
    roots = low + np.clip(np.nan_to_num(share, nan=0.5), 0, 1) * (high - low)
    column = each - np.searchsorted(rows, rows)
    kept = column < _MOST_A_ROW
    padded = np.repeat(grid[:, :1], column[kept].max() + 1, axis=1)
    padded[rows[kept], column[kept]] = roots[kept]
    return padded


def roughest(function: Callable[[Floats], Floats], rows: int, most: int = 3) -> Floats:
    """The places from 0 to 1 where each row's function is least smooth, judged by its values alone.

    A jump or a corner stands out in the fourth differences, and does so more on each finer grid.
    """

    def roughness(points: Floats) -> Floats:
        values = function(points.reshape(rows, -1)).reshape(points.shape)
        with np.errstate(all="ignore"):
            return np.nan_to_num(np.abs(np.diff(values, 4)), posinf=1e300)

    grid, step = np.linspace(0, 1, 129), 1 / 128
    own = roughness(np.tile(grid, (rows, 1)))
    # Against its surroundings, so that a steep but smooth tail does not outrank a small corner.
    padded = np.pad(own, ((0, 0), (5, 5)), mode="edge")
    score = own / (padded[:, :-10] + padded[:, 10:] + 1e-6 * own + 1e-300)
    places = np.empty((rows, most))
    for column in range(most):
        best = score.argmax(axis=1)
        places[:, column] = grid[best + 2]
        score[np.abs(np.arange(score.shape[1]) - best[:, None]) <= 4] = 0
    for _ in range(14):
        step /= 4
        points = places[..., None] + step * np.arange(-12, 13)
        best = roughness(np.clip(points, 0, 1)).argmax(axis=-1)
        places = places + step * (best - 10)
    return np.clip(places, 0, 1)
