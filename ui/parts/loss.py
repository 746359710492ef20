"""The widgets for a loss and its parameter."""

from core import LOSSES, LinexLoss, Loss, QuantileLoss, ZeroOneLoss
from ui.shell import Page


def loss_with_parameter(page: Page, name: str) -> Loss:
    """The loss `name` of the catalogue, with a control for its parameter if it has one."""
    if name == "zero_one":
        return ZeroOneLoss(page.number("epsilon", "Zero-one ε", 0.1, positive=True, step=0.01))
    if name == "linex":
        return LinexLoss(page.number("c", "LINEX c", 1, -500, 500, step=0.5))
    if name == "quantile":
        return QuantileLoss(page.number("q", "Quantile q", 0.75, 0, 1, step=0.05))
    return LOSSES[name]()
