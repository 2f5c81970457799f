"""Pieces of the usual update rules that the tape does in one instruction.

They make fewer passes over the lanes than the separate operations would.
"""

from ...model import Expr


def fused_parts(node: Expr) -> tuple[str, tuple[Expr, ...]] | None:
    """The instruction that stands for this node and some below it, with its operands."""
    match node:
        case Expr(
            op="divide", args=(one, Expr(op="add", args=(also_one, Expr(op="exp") as power)))
        ):
            (exponent,) = power.args
            is_negated = exponent.op == "subtract" and exponent.args[0].is_number(0)
            if one.is_number(1) and also_one.is_number(1) and is_negated:
                return "sigmoid", exponent.args[1:]
        case Expr(op="add", args=(state, Expr(op="multiply", args=(rate, gap)))):
            if gap.op == "subtract" and gap.args[1] is state:
                return "approach", (state, rate, gap.args[0])
        case Expr(op="minimum", args=(Expr(op="maximum", args=(value, low)), high)):
            return "clip", (value, low, high)
        case Expr(op="where", args=(Expr(op="less", args=(zero, value)), then, otherwise)):
            if zero.is_number(0):
                return "where_positive", (value, then, otherwise)
    return None
