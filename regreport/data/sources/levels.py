"""Text as the levels of a category."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.data.arrays import among, matches, nulled, of_texts, text_bytes, to_floats
from regreport.data.sources.numbers import NEVER_A_LEVEL, NO_NUMBER
from regreport.data.table import SPACE, clean_name

FEW_LEVELS = 2_000
_BOOLEAN = "(?i:true|false)"
_CODE = re.compile("(?!(YES|NO|TRUE|FALSE|MALE|FEMALE|LOW|MEDIUM|HIGH)$)[A-Z]{2,6}")


def as_text(array: pa.Array) -> pa.Array:
    """Numbers without a needless ".0", dates without a needless midnight, and FALSE and TRUE."""
    if pa.types.is_boolean(array.type):
        return pc.ascii_upper(array.cast(pa.string()))
    if pa.types.is_floating(array.type):
        values = to_floats(array.cast(pa.float64()))
        array = nulled(array, np.isnan(values))
        whole = (np.abs(values) < 2.0**63) & (values == np.floor(values))
        return pc.coalesce(nulled(array, ~whole).cast(pa.int64(), safe=False).cast(pa.string()), as_is(array))
    if pa.types.is_decimal(array.type) or pa.types.is_time(array.type):
        return pc.replace_substring_regex(as_is(array), r"\.0*$|(\.\d*[1-9])0+$", r"\1")
    if pa.types.is_timestamp(array.type):
        return pc.replace_substring_regex(as_is(array), r"( 00:00:00)?(\.0+)?$", "")
    return as_is(array)


def as_is(array: pa.Array) -> pa.Array:
    return array.cast(pa.string())


@dataclass
class LevelParser:
    """Learns from the first values whether they are truth values, numbers, or so many that a dictionary is no use."""

    missing: tuple[str, ...]
    seen: set[str] = field(default_factory=set)  # a sample
    longest: int = 0
    _started: bool = False
    _boolean: bool = False
    _numeric: bool = False
    _many: bool = False

    def parse(self, texts: pa.Array) -> pa.Array:
        encoded = texts.dictionary_encode()
        levels = self.clean(encoded.dictionary)
        if not self._started:
            self._started, self._many = True, len(levels) > FEW_LEVELS
        self.longest = max(self.longest, pc.max(pc.utf8_length(levels)).as_py() or 0)
        if len(self.seen) < FEW_LEVELS:
            self.seen.update(levels[:FEW_LEVELS].drop_null().to_pylist())
        if self._many:
            return levels.take(encoded.indices)
        merged = levels.dictionary_encode()
        return pa.DictionaryArray.from_arrays(merged.indices.take(encoded.indices), merged.dictionary, safe=False)

    def clean(self, levels: pa.Array) -> pa.Array:
        levels = pc.utf8_trim(levels, SPACE)
        if (text_bytes(levels)[1] > 127).any():
            levels = of_texts([level and clean_name(level) for level in levels.to_pylist()])
        levels = nulled(levels, among(levels, (*NEVER_A_LEVEL, *self.missing)))
        if not self.seen:
            present = levels.drop_null()
            self._boolean = bool(matches(present, _BOOLEAN).all())
            numbers = matches(present, r"-?\d+([.,]\d+)?")
            self._numeric = bool(numbers.any() and (numbers | among(present, NO_NUMBER)).all())
        if self._boolean:
            levels = pc.replace_substring_regex(levels, "^(?i:true)$", "TRUE")
            levels = pc.replace_substring_regex(levels, "^(?i:false)$", "FALSE")
        if self._numeric:  # but 1.000 may be a thousand
            levels = pc.replace_substring_regex(
                nulled(levels, among(levels, NO_NUMBER)), r"^(-?\d+)[.,](00?|0{4,})$", r"\1"
            )
        return levels

    def codes(self) -> list[str]:
        """Some levels that NA could be one more of, if most levels are such codes."""
        codes = sorted(filter(_CODE.fullmatch, self.seen))
        return codes[:3] if 2 * len(codes) >= len(self.seen) else []
