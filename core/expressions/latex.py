"""A formula's tree as LaTeX, with the brackets that show how it was read."""

import re
from collections.abc import Mapping

from .operations import COMPARISONS, Node, is_condition
from .tokens import GREEK

# How tightly each kind binds. Anything else is as tight as a single symbol.
_BINDING = dict.fromkeys(COMPARISONS, 3) | {"if": 0, "or": 1, "and": 2, "not": 3}
_BINDING |= {"+": 4, "-": 4, "negative": 4, "*": 5, "/": 6, "^": 6}
_SUM, _PRODUCT, _SYMBOL = 4, 5, 7
_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_SHAPES = {
    "abs": r"\left|{}\right|",
    "sqrt": r"\sqrt{{{}}}",
    "log10": r"\log_{{10}}\left({}\right)",
}


class Writer:
    """`symbols` holds the LaTeX of those variables that the caller writes in a way of its own."""

    def __init__(self, symbols: Mapping[str, str]) -> None:
        self.symbols = symbols

    def write(self, node: Node) -> str:
        kind, arguments = node.kind, node.arguments
        if not arguments:
            return self._symbol(node.name) if node.name else _number(node.number)
        if kind == "if":
            return self._cases(node)
        if kind == "not":
            return rf"\text{{not }}{self._within(arguments[0], _SYMBOL)}"
        if kind in ("and", "or"):
            sides = (self._within(side, _BINDING["and"]) for side in arguments)
            return rf"\text{{ {kind} }}".join(sides)
        if kind == "negative":
            return f"-{self._value(arguments[0], _PRODUCT)}"
        if kind == "*":
            return self._product(*arguments)
        if kind == "/":
            return rf"\frac{{{self._value(arguments[0])}}}{{{self._value(arguments[1])}}}"
        if kind == "^":
            return f"{{{self._value(arguments[0], _SYMBOL)}}}^{{{self._value(arguments[1])}}}"
        if kind in _BINDING:
            tightest = _SUM if kind in COMPARISONS else _PRODUCT
            left, right = self._value(arguments[0], _SUM), self._value(arguments[1], tightest)
            return f"{left} {_SIGNS.get(kind, kind)} {right}"
        shape = _SHAPES.get(kind, rf"\operatorname{{{{{kind}}}}}\left({{}}\right)")
        return shape.format(", ".join(map(self._value, arguments)))

    def _value(self, node: Node, binding: int = 0) -> str:
        """A part that serves as a number: a condition is then its indicator."""
        if is_condition(node):
            return rf"\mathbf{{1}}\left({self.write(node)}\right)"
        return self._within(node, binding)

    def _within(self, node: Node, binding: int) -> str:
        text = self.write(node)
        own = _PRODUCT if r"\times" in text and not node.arguments else _SYMBOL
        return text if _BINDING.get(node.kind, own) >= binding else rf"\left({text}\right)"

    def _product(self, left: Node, right: Node) -> str:
        second = self._value(right, _PRODUCT)
        if left == Node("number", number=1.0) and is_condition(right):
            return second
        # Side by side, two numbers would run together, and 2 ½ would read as two and a half.
        dotted = re.match(r"\{*(\d|\\frac|\\text|\\mathbf)", second)
        sign = r" \cdot " if dotted else r"\,"
        return f"{self._value(left, _PRODUCT)}{sign}{second}"

    def _cases(self, node: Node) -> str:
        rows = []
        while node.kind == "if":
            value, condition, node = node.arguments
            rows.append(rf"{self._value(value)} & \text{{if }}{self.write(condition)}")
        rows.append(rf"{self._value(node)} & \text{{otherwise}}")
        return r"\begin{cases}" + r" \\ ".join(rows) + r"\end{cases}"

    def _symbol(self, name: str) -> str:
        if name in self.symbols:
            return self.symbols[name]
        if name in GREEK:
            return rf"{{\{name}}}"
        if name == "xbar":
            return r"\bar{x}"
        plain = re.sub(r"[\W_]+", " ", name)
        return plain if len(plain) == 1 and plain.isascii() else rf"\text{{{plain}}}"


def _number(value: float) -> str:
    return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", f"{value:.15g}")
