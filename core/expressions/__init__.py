"""Formulas as people type them, read as data.

A formula may arrive in a link, so it is never given to Python to run. It is parsed against the
short list in `operations`, within the bounds in `limits`, and evaluated by walking its tree.
"""

from .errors import FormulaError
from .expression import Expression, read_expression
from .tokens import GREEK

__all__ = ["GREEK", "Expression", "FormulaError", "read_expression"]
