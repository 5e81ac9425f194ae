"""Finds the rows that sum up other rows, which must never be fitted as data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from regreport.data.arrays import decoded, matches, of_numpy, of_texts, text_bytes, to_floats
from regreport.data.sources.columns import is_text
from regreport.data.sources.raw import Chunk
from regreport.errors import Refusal
from regreport.stats.arrays import Floats

_TOTAL = (
    r"(grand |sub[- ]?)?total(s|e|es|t)?|totaal|totaux|(gesamt|zwischen)?summe|(ins)?gesamt|sum|summa|somme"
    r"|合計|合计|итого"
)
_PLAIN_TOTAL = rf"\W*({_TOTAL})\W*"
_MEAN = "average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|gemiddelde"
_STATISTIC = (
    rf"{_MEAN}|median|min(imum)?|max(imum)?|count|st(d|andard)?\.? ?(dev(iation)?|err(or)?)|variance|overall|all"
)
# "Total" and "Average", and also "North total" and "Total (35 races)".
CAPTION = rf"(?i:\W*({_TOTAL}|{_STATISTIC})\W*|.* (sub)?total\W*|\W*(grand |sub)?totals?\W.*)"
_TAIL_ROWS = 8


@dataclass(frozen=True)
class Captioned:
    batch: pa.RecordBatch
    captions: dict[int, str]  # by the row's place in the batch


def captions_of(chunk: Chunk, places: Sequence[int]) -> tuple[dict[int, str], list[int]]:
    """The rows with a caption such as "Total", and those of them that cannot be data whatever their numbers."""
    found: dict[int, str] = {}
    certain: list[int] = []
    for array in (chunk.columns[place] for place in places):
        if not is_text(array.type):
            continue
        texts = decoded(array).cast(pa.string())
        rows = np.flatnonzero(_may_hold_captions(texts) and matches(texts, CAPTION))
        if not len(rows):
            continue
        captions = texts.take(of_numpy(rows))
        found |= zip(rows.tolist(), captions.to_pylist(), strict=True)
        sure = matches(captions, r"(?i:\W*(grand |sub[- ]?)totals?\W*)")
        if matches(texts, r"[-+\d\s.,/:T]*").sum() == len(texts) - len(rows) > 2 * len(rows):  # among numbers or dates
            sure = sure | matches(captions, f"(?i:{_PLAIN_TOTAL})") | (rows >= len(texts) - _TAIL_ROWS)
        certain += rows[sure].tolist()
    return found, certain


def _may_hold_captions(texts: pa.Array) -> bool:
    """Spares the search in a column with no letters, or with few levels."""
    if text_bytes(texts)[1].max(initial=0) < ord("A"):
        return False
    return len(texts[:200].unique()) > 100 or _has_caption(frozenset(texts.unique().drop_null().to_pylist()))


@lru_cache(16)  # chunk after chunk has the same few levels, and the pattern is slow to compile
def _has_caption(levels: frozenset[str]) -> bool:
    return bool(matches(of_texts(list(levels)), CAPTION).any())


class Totals:
    """For the typed batches of one file."""

    def __init__(self, file: str, names: Sequence[str]) -> None:
        self._file, self._names = file, names
        self.dropped = 0  # by the last call of `removed`, as are the next two
        self._added: list[tuple[int, Floats]] = []  # each batch's count of rows, and its sums
        self._looked_back = False  # whether the rows above had a say
        self._rows = 0
        self._sums = np.zeros(len(names))
        self._subtotal = self._sums
        self._summaries: set[str] = set()
        self._levels: set[str] = set()
        self._top: tuple[str, Floats] | None = None

    def removed(self, batches: Iterable[Captioned], ends_file: bool) -> Iterator[pa.RecordBatch]:
        self.dropped, self._added, self._looked_back = 0, [], ends_file
        held = None
        for batch in batches:
            if held:
                yield self._without_subtotals(held)
            held = batch
        if held:
            yield self._without_subtotals(self._without_tail(held) if ends_file else held)
        top = self._top if ends_file and self._rows > 3 else None
        if top and _is_sum(top[1], self._sums - np.nan_to_num(top[1])):
            raise Refusal(
                f"{self._file}: the first row, {top[0]!r}, is the total of the others, not data. "
                "Remove it, or move it to the end."
            )

    def can_add(self, later: "Totals") -> bool:
        """Whether `later` did with its batches what this would have done, though it had not seen the rows above."""
        return not later._looked_back and later._levels <= self._levels

    def add(self, later: "Totals") -> None:
        for rows, sums in later._added:
            self._count(rows, sums)

    def _count(self, rows: int, sums: Floats) -> None:
        self._rows, self._sums = self._rows + rows, self._sums + sums

    def _numbers(self, batch: pa.RecordBatch) -> list[Floats]:
        blank = np.full(batch.num_rows, np.nan)
        return [to_floats(batch[name]) if batch[name].type == pa.float64() else blank for name in self._names]

    def _without_subtotals(self, captioned: Captioned) -> pa.RecordBatch:
        """A caption is a level of a category, unless most of its rows are sums."""
        batch, columns = captioned.batch, self._numbers(captioned.batch)
        captions = {row: caption for row, caption in sorted(captioned.captions.items()) if caption not in self._levels}
        self._looked_back |= bool(captions)
        if self._rows == 0 and 0 in captions:
            self._top = (captions[0], _row(columns, 0))
        sums = Counter(captions[row] for row in self._subtotals(columns, captions)[0])
        for caption, count in Counter(captions.values()).items():
            if 2 * sums[caption] <= count and caption not in self._summaries:
                self._levels.add(caption)
        captions = {row: caption for row, caption in captions.items() if caption not in self._levels}
        rows, self._subtotal = self._subtotals(columns, captions)
        if odd := captions.keys() - set(rows):
            raise Refusal(
                f"{self._file}: most {captions[min(odd)]!r} rows are the sums of the rows above them, but the "
                f"one after {self._rows + min(odd):,} other rows is not. Remove the rows that are not data."
            )
        if rows:
            self._summaries.update(captions.values())
            self.dropped += len(rows)
            batch = batch.take(of_numpy(np.delete(np.arange(batch.num_rows), rows)))
        self._added.append((batch.num_rows, _sums(self._numbers(batch) if rows else columns, 0, batch.num_rows)))
        self._count(*self._added[-1])
        return batch

    def _subtotals(self, columns: list[Floats], captions: dict[int, str]) -> tuple[list[int], Floats]:
        """The rows that sum up all rows since the last caption, or since the top; and the sums up to the last."""
        found, start, sums, before = [], 0, self._sums, self._subtotal
        for row in captions:
            sums, start, values = sums + _sums(columns, start, row), row + 1, _row(columns, row)
            if self._rows + row > 1 and (_is_sum(values, sums - before) or _is_sum(values, sums)):
                found.append(row)
            before = sums
        return found, before

    def _without_tail(self, captioned: Captioned) -> Captioned:
        batch, captions = captioned.batch, dict(captioned.captions)
        columns, end = self._numbers(batch), batch.num_rows
        start = end
        while start - 1 in captions and end - start < _TAIL_ROWS:
            start -= 1
        levels = self._levels | {caption for row, caption in captions.items() if row < start}
        if start < end and self._rows + start > 2 and not levels & {captions[row] for row in range(start, end)}:
            end = start if self._are_summaries(columns, start, captions) else end
        self._check_nothing_follows(columns, captions, start)
        if end > 0 and end - 1 not in captions and self._is_bare_total(columns, end - 1):
            end -= 1
        self.dropped += batch.num_rows - end
        return Captioned(batch.slice(0, end), {row: text for row, text in captions.items() if row < end})

    def _check_nothing_follows(self, columns: list[Floats], captions: dict[int, str], end: int) -> None:
        """Rows below the sums or the means of the whole table are more statistics, whatever they are called."""
        uses = Counter(captions.values())
        for row in sorted(captions.keys() & range(end - _TAIL_ROWS, end)):
            caption, above = captions[row], self._rows + row
            if uses[caption] > 1 or caption in self._levels | self._summaries or above < 2 * (end - row):
                continue
            values, sums = _row(columns, row), self._sums + _sums(columns, 0, row)
            if _is_sum(values, sums / above if re.fullmatch(rf"(?i)\W*({_MEAN})\W*", caption) else sums):
                raise Refusal(
                    f"{self._file}: the row {caption!r} sums up the rows above it, and more rows follow. "
                    "Remove the rows at the end that are not data."
                )

    def _are_summaries(self, columns: list[Floats], start: int, captions: dict[int, str]) -> bool:
        """A last row called Total, Max or Total Energies may also be just one more row."""
        sums, count = self._sums + _sums(columns, 0, start), self._rows + start
        highest = np.array([np.fmax.reduce(column[:start], initial=-np.inf) for column in columns])
        rows = [(captions[row], _row(columns, row)) for row in range(start, len(columns[0]) if columns else start)]
        for caption, values in rows:
            plain = re.fullmatch(_PLAIN_TOTAL, caption, re.IGNORECASE)
            if _is_sum(values, sums) or _agree(values, sums / count, 0.01).sum() > np.isfinite(values).sum() / 2:
                return True
            if np.isnan(values).all() or (plain and (values > np.maximum(highest, sums / 2)).any()):
                return True
        for caption, _ in rows:
            if re.fullmatch(rf"(?i)\W*({_TOTAL}|{_MEAN}|median|overall|m(in|ax)imum)\W*", caption):
                raise Refusal(
                    f"{self._file}: the row {caption!r} at the end may sum up the others, but its numbers are "
                    "not their sums or means. Remove the row if it is not data, or else give it another name."
                )
        return not rows

    def _is_bare_total(self, columns: list[Floats], row: int) -> bool:
        """With no caption to go by, the numbers must leave no doubt. In a series that doubles, each is such a sum."""
        values, sums = _row(columns, row), self._sums + _sums(columns, 0, row)
        largest = np.array([np.fmax.reduce(np.abs(column[:row]), initial=0) for column in columns])
        exact, close = (_agree(values, sums, share) & (np.abs(values) / 2.2 > largest) for share in (1e-9, 1e-3))
        return self._rows + row >= 5 and bool(close.sum() >= 2 or (exact & (np.abs(values) / 4 > largest)).any())


def _row(columns: list[Floats], row: int) -> Floats:
    return np.array([column[row] for column in columns])


def _sums(columns: list[Floats], start: int, end: int) -> Floats:
    with np.errstate(all="ignore"):
        sums = [column[start:end].sum() for column in columns]
        return np.array([np.nansum(columns[at][start:end]) if np.isnan(s) else s for at, s in enumerate(sums)])


def _agree(values: Floats, targets: Floats, share: float) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.asarray((np.abs(values - targets) <= share * np.abs(targets)) & (values != 0))


def _is_sum(values: Floats, sums: Floats) -> bool:
    """Totals are rounded, and some of a row's cells may be rates, so half of them will do."""
    return bool(_agree(values, sums, 0.005).sum() >= max(1, np.count_nonzero(np.nan_to_num(values)) / 2))
