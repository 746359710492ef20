"""Decision tables with as many states as actions and outcomes: python -m benchmarks.decisions"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.timing import median_seconds, ms, print_table
from core import DecisionTable, LikelihoodTable, admissible_rules, bayes_decision, minimax_decision


def rows() -> Iterator[list[object]]:
    rng = np.random.default_rng(0)
    for size in 5, 50, 100:
        grid = np.linspace(0, 1, size)
        losses = {"random": rng.random((size, size)), "squared": (grid[:, None] - grid) ** 2}
        for kind, matrix in losses.items():
            problem = DecisionTable(matrix), LikelihoodTable(rng.dirichlet(np.ones(size), size))
            solvers = bayes_decision, minimax_decision, admissible_rules
            game = minimax_decision(*problem)
            times = [ms(median_seconds(partial(solve, *problem), budget=0.2)) for solve in solvers]
            yield [size, kind, *times, f"{1 - game.lower / game.upper:.0e}"]


if __name__ == "__main__":
    print_table(
        ["size", "loss", "Bayes, ms", "minimax, ms", "admissible, ms", "minimax gap"], rows()
    )
