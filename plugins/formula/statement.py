"""The sentences that follow a formula problem's statement, and tell students what they may write."""

from .question import FormulaQuestion
from .symbols import Array, Symbol


def instructions(question: FormulaQuestion) -> str:
    symbols = question.space.symbols
    listed = ", ".join(_described(name, symbol) for name, symbol in symbols.items())
    sentences = [f"Answer with a formula in {listed}." if listed else "Answer with an exact expression."]
    if question.limits:
        together = ", alone or together" if len(question.limits) > 1 else ""
        sentences.append(f"Only its rate matters, as {' and as '.join(map(str, question.limits))}{together}.")
    if question.up_to:
        constant = "A positive constant factor" if question.up_to == "scale" else "An added constant"
        fixed = ", ".join(f"`{name}`" for name in question.fixed)
        allowed = f"only on {fixed}" if fixed else "on no symbol"
        sentences.append(f"{constant} does not matter, if it depends {allowed}.")
    if question.forbid:
        sentences.append(f"It may not use {' or '.join(f'`{name}`' for name in question.forbid)}.")
    return " ".join(sentences)


def _described(name: str, symbol: Symbol) -> str:
    if isinstance(symbol, str):
        return f"`{name} = {symbol}`"
    if isinstance(symbol, Array):
        rows, columns = symbol.shape
        return f"`{name}` (length {rows})" if columns == "1" else f"`{name}` ({rows}×{columns})"
    return f"`{name}`"
