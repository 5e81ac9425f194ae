"""Numbers as people write them: either decimal mark, grouped thousands, currency, percent, accountants' minus."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.data.arrays import among, matches, nulled, of_texts, text_bytes, to_mask
from regreport.data.sources.raw import AmbiguousValue, BadValue, Style
from regreport.data.table import SPACE
from regreport.stats.arrays import Mask

SPREADSHEET_ERRORS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"),
    *("#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#NOMBRE!", "#N/D", "#¡DIV/0!", "#¡VALOR!", "#N/B"),
)
NEVER_A_LEVEL = ("", "NaN", "nan", "<NA>", "\\N", *SPREADSHEET_ERRORS)
NO_NUMBER = (*NEVER_A_LEVEL, "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "NAN", "NaT", "NULL", "null", ".")

_GAP = "[ \xa0\u2009\u202f]"
_MINUS = "[-−–]"
_CURRENCY = "(?:[$€£¥₹₩₽₺₪]|R\\$|US\\$)"
_UNIT = f"(?:{_CURRENCY}|%)"
_NIL = f"(?:{_CURRENCY}{_GAP}*-|-{_GAP}*{_CURRENCY})"  # how a spreadsheet's accounting format shows zero
_AS_CATEGORY = "If the column holds categories, give it 'type: category' under columns."


def _digits(decimal: str) -> str:
    group, mark = ("[,'’ \xa0\u2009\u202f]", r"\.") if decimal == "." else ("[.'’ \xa0\u2009\u202f]", ",")
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    return rf"(?:(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+{lakhs})(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+−]?\d+)?"


def _number(decimal: str) -> str:
    digits, sign = _digits(decimal), f"(?:\\+|{_MINUS})"
    amount = f"(?:{_UNIT}{_GAP}*{digits}|{digits}(?:{_GAP}*{_UNIT})?)"
    unit = f"{_UNIT}{_GAP}*"
    return rf"{sign}?{amount}|{unit}{sign}{digits}|{amount}-|\({amount}\)|{unit}\({digits}\)|{_NIL}"


_WITH_MARK = {mark: _number(mark) for mark in ".,"}
NUMBER = "|".join([*_WITH_MARK.values(), "[-+]?(?i:inf|infinity|∞)"])
PADDED_CODE = r"0\d+"


def trimmed(texts: pa.Array, missing: tuple[str, ...]) -> pa.Array:
    """Without the space round each value, and null where it says that there is none."""
    texts = pc.utf8_trim(texts, SPACE)
    return nulled(texts, among(texts, (*NO_NUMBER, *missing)))


def shown_decimal(texts: pa.Array) -> str | None:
    """The decimal mark that most of the values can only be read with."""
    point, comma = (matches(texts, pattern) for pattern in _WITH_MARK.values())
    lead = int(point.sum()) - int(comma.sum())
    return "." if lead > 0 else "," if lead < 0 else None


def decimal_in_rows(rows: Iterable[Sequence[object]]) -> str | None:
    texts = (cell for row in rows for cell in row[:100] if isinstance(cell, str))
    return shown_decimal(of_texts([text.strip(SPACE) for text in texts if "." in text or "," in text]))


def plain_numbers(texts: pa.Array) -> pa.Array | None:
    """The quick way, if every value is nothing but a number with a decimal point."""
    try:
        texts[:50].cast(pa.float64())  # failing is slow, so fail early
        return texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def padded_codes(texts: pa.Array) -> Mask:
    starts, data = text_bytes(texts)
    if not len(data):
        return np.zeros(len(texts), bool)
    second = data.take(starts[:-1] + 1, mode="clip")
    likely = (data.take(starts[:-1], mode="clip") == ord("0")) & (second >= ord("0")) & (np.diff(starts) > 1)
    return matches(texts, PADDED_CODE) if likely.any() else likely


@dataclass
class NumberParser:
    """For one column of one file, whose decimal mark and unit must stay the same throughout."""

    style: Style
    missing: tuple[str, ...]
    decimal: str | None
    unit: str | None = None  # "" once there were values with none
    grouped: bool = False

    def parse(self, texts: pa.Array) -> pa.Array:
        if self.decimal is None:
            self._find_decimal(texts)
        plain = self._plain(nulled(texts, np.diff(text_bytes(texts)[0]) == 0))
        if plain is None:
            texts = trimmed(texts, self.missing)
            plain = self._plain(texts)
        return self._dressed(texts) if plain is None else plain

    def _find_decimal(self, texts: pa.Array) -> None:
        data = text_bytes(texts)[1]
        if not ((data | 2) == ord(".")).any():  # a comma differs from a point in that one bit
            return
        head = trimmed(texts[:200], self.missing)
        pointed = self.style.if_point == "." and ord(".") in text_bytes(head)[1] and plain_numbers(head) is not None
        self.decimal = "." if pointed else shown_decimal(head)
        if self.decimal:
            return
        texts = trimmed(texts, self.missing)
        marked = np.flatnonzero(matches(texts, ".*[.,].*") & matches(texts, NUMBER))
        if len(marked):
            value = texts[marked[0]].as_py()
            self.decimal = shown_decimal(texts) or (self.style.if_comma if "," in value else self.style.if_point)
            if self.decimal is None:
                raise AmbiguousValue(
                    marked[0],
                    "in which the mark may be a decimal mark or may separate thousands. "
                    'Set data.decimal to "," or ".".',
                )

    def _plain(self, texts: pa.Array) -> pa.Array | None:
        if self.unit == "%" and texts.null_count < len(texts):
            return None
        if self.decimal == ",":
            if (text_bytes(texts)[1] == ord(".")).any():
                return None
            validity, offsets, data = texts.buffers()
            pointed = pa.py_buffer(data.to_pybytes().replace(b",", b"."))
            texts = pa.Array.from_buffers(pa.string(), len(texts), [validity, offsets, pointed], offset=texts.offset)
        numbers = plain_numbers(texts)
        if self.unit is None and numbers is not None and numbers.null_count < len(numbers):
            self.unit = ""
        return numbers

    def _dressed(self, texts: pa.Array) -> pa.Array:
        decimal = self.decimal or "."
        wrong = to_mask(texts.is_valid()) & ~matches(texts, _WITH_MARK[decimal])
        if wrong.any():
            raise BadValue(wrong.argmax(), _why_not(texts[wrong.argmax() :][:1], decimal))
        self._check_unit(texts)
        self.grouped |= bool(matches(texts, rf".*\d[^\deE{decimal}]\d\d.*").any())
        texts = pc.replace_substring_regex(texts, f"^{_NIL}$", "0")
        texts = pc.replace_substring_regex(texts, r"^[^\d]*\((.*)\)$|^(.*)-$", r"-\1\2")
        texts = pc.replace_substring_regex(pc.replace_substring_regex(texts, _MINUS, "-"), rf"[^-\deE{decimal}]", "")
        if self.unit == "%":  # moving the point, unlike dividing, gives the nearest double
            texts = pc.replace_substring_regex(texts, r"^([^eE]*)$", r"\1e-2")
        return pc.replace_substring(texts, ",", ".").cast(pa.float64())

    def _check_unit(self, texts: pa.Array) -> None:
        units = pc.replace_substring_regex(texts, f"^.*?({_UNIT}).*$|^.*$", r"\1")
        if self.unit is None:
            self.unit = Counter(units.drop_null()[:200].to_pylist()).most_common(1)[0][0]
        for unit in units.drop_null().unique().to_pylist():
            if unit != self.unit and ("%" in (unit, self.unit) or (unit and self.unit)):
                others = f"are in {self.unit}" if self.unit else "have no % sign"
                raise BadValue(among(units, [unit]).argmax(), f"but other values {others}. Use one unit throughout.")
            self.unit = unit or self.unit
        if self.unit == "%" and (scaled := matches(texts, ".*[eE].*")).any():
            raise BadValue(scaled.argmax(), "a percentage with an exponent. Write it out in full.")


INFINITE = "which is infinite. Correct it, or leave the cell empty."


def _why_not(value: pa.Array, decimal: str) -> str:
    if matches(value, _WITH_MARK["," if decimal == "." else "."])[0]:
        return f"but the column's decimal mark is '{decimal}'. Correct it, or set data.decimal."
    if matches(value, NUMBER)[0]:
        return INFINITE
    return f"which is not a number. Correct it, or list it in data.missing if it means no value. {_AS_CATEGORY}"
