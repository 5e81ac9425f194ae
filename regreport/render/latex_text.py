"""Plain text as LaTeX that prints it, and does nothing else."""

import re
import unicodedata

from regreport.render.figures.lettering import one_line

_SYMBOLS = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    # After the end of a row, these would be read as its options.
    "[": "{[}",
    "*": "{*}",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",  # the default text font has no straight one
    "\u2009": r"\,",
    "\u202f": r"\,",
    "−": "$-$",
    "′": "$'$",
}
_MATHS = {"×": "times", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty", "√": "surd", "→": "to"}
_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon varphi chi "
    "psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True))
_PIECE = re.compile(
    r"(?P<raised>[⁰¹²³⁴-⁹⁺⁻]+)|(?P<lowered>[₀-₉]+)|(?P<greek_word>[Ά-ώ]{2,})|(?P<ligature>([-',])(?=\5))|.",
)
_STRETCH = re.compile(r"([^_]{,5}_|.{6})(?=.)")
_BREAK = "\u200b"
# Those that pdfLaTeX sets by itself, with the T1 font encoding.
_BEYOND_PDFLATEX = re.compile("[^ -ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț–—‘’“”„…€•‰]")


def escaped(text: str, longest_word: int | None = None) -> str:
    """A word of more characters than `longest_word` may break, since it would leave its column."""
    text = unicodedata.normalize("NFC", one_line(text)).replace(_BREAK, "")
    if longest_word is not None:
        text = " ".join(
            _STRETCH.sub(rf"\1{_BREAK}", word) if len(word) > longest_word else word for word in text.split(" ")
        )
    return _PIECE.sub(_piece, text).replace(_BREAK, r"\allowbreak{}")


def needs_unicode_engine(latex: str) -> bool:
    return bool(_BEYOND_PDFLATEX.search(latex.replace("\n", " ")))


def _piece(match: re.Match[str]) -> str:
    text = match[0]
    if match["raised"] or match["lowered"]:
        command = "textsuperscript" if match["raised"] else "textsubscript"
        return f"\\{command}{{{escaped(unicodedata.normalize('NFKC', text))}}}"
    if match["ligature"]:
        return rf"{text}\kern0pt "
    if name := _MATHS.get(text) or _GREEK.get(text):
        return f"$\\{name}$"
    return _SYMBOLS.get(text, text)
