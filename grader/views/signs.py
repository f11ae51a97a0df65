"""Stands in for the characters that an output's encoding lacks, as that of a redirected output does on Windows."""

import re
import unicodedata

PLAIN_SIGNS = {
    "✓": "ok",
    "✗": "X",
    "━": "#",
    "·": ".",
    "•": "*",
    "∎": "QED",
    "–": "-",
    "—": "--",
    "−": "-",
    "‘": "'",
    "’": "'",
    "“": '"',
    "”": '"',
    "′": "'",
    "→": "->",
    "±": "+/-",
    "×": "x",
    "⋅": "*",
    "⊙": "(.)",
    "√": "sqrt ",
    "∑": "sum",
    "∏": "prod",
    "∞": "inf",
    "∇": "grad ",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "≈": "~",
    "‖": "||",
    "⊤": "T",
    "⟨": "<",
    "⟩": ">",
    "⁻": "^-",
    "Ł": "L",
    "ł": "l",
    "°": " degrees",
}


def plain_signs(error: UnicodeError) -> tuple[str, int]:
    """Handle an error of encoding, in the form that `codecs.register_error` asks for."""
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_plain, error.object[error.start : error.end])), error.end


def _plain(sign: str) -> str:
    """Return ASCII for a character. Failing all else that is its escape, which still tells two names apart."""
    if sign in PLAIN_SIGNS:
        return PLAIN_SIGNS[sign]
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(sign, "")):
        name = greek[2].lower().replace("lamda", "lambda")
        return name if greek[1] == "SMALL" else name.title()
    bare = "".join(part for part in unicodedata.normalize("NFKD", sign) if not unicodedata.combining(part))
    position = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(sign).partition(" ")[0], "")
    return position + bare if bare.isascii() else ascii(sign)[1:-1]
