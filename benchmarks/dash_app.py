"""The peer for a drag: a prior, a likelihood and a posterior that follow a slider, in Dash."""

import sys
from typing import Any

import dash
import numpy as np

from core import Beta

THETA = np.linspace(0.001, 0.999, 400)


def figure(mean: float) -> dict[str, Any]:
    a, b = 5 * mean, 5 * (1 - mean)
    curves = {"Prior": Beta(a, b), "Likelihood": Beta(8, 14), "Posterior": Beta(a + 7, b + 13)}
    traces = [{"x": THETA, "y": each.pdf(THETA), "name": name} for name, each in curves.items()]
    return {"data": traces, "layout": {"height": 360, "width": 900}}


if __name__ == "__main__":
    app = dash.Dash()
    slider = dash.dcc.Slider(0.01, 0.99, 0.01, value=0.5, marks=None, updatemode="drag", id="mean")
    app.layout = [dash.html.Div(slider, "track", style={"width": 450}), dash.dcc.Graph("figure")]
    app.callback(dash.Output("figure", "figure"), dash.Input("mean", "value"))(figure)
    app.run("127.0.0.1", sys.argv[1])
