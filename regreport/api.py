"""`regreport.analyze` and its result."""

import html
import os
import threading
import warnings
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import pyarrow as pa

from regreport.archive.manifest import json_pieces
from regreport.characters import printable
from regreport.config.load import load_config
from regreport.config.schema import ConfigFile, chosen_formats
from regreport.data.engine import one_blas_thread
from regreport.document import Cell, Link, Number, Status
from regreport.errors import Refusal, RegreportError
from regreport.render.look import Look, load_look
from regreport.render.renderer import Renderer
from regreport.run.compute import compute, spool_for
from regreport.run.outputs import Writer, tables_of
from regreport.run.runs import Run
from regreport.run.score import ADDED, delivered_by, renamed, score_frame

if TYPE_CHECKING:
    import pandas as pd

_TURN = threading.RLock()


@contextmanager
def _taking_turns() -> Iterator[None]:
    """All threads share the BLAS limits and the fonts, so one call works at a time. Each can use every core."""
    with _TURN, one_blas_thread():
        yield


@_taking_turns()
def analyze(config: str | os.PathLike[str] | Mapping[str, Any], data: object = None) -> "Result":
    """Fit, check and advise; nothing is drawn or written. `data` is a DataFrame or a path, in place of the config's."""
    file = load_config(config)
    look = load_look(file)
    with ExitStack() as stack:
        spool = stack.enter_context(spool_for(file))
        run = compute(file, look, spool, data=Path(data) if isinstance(data, str | os.PathLike) else data)
        return Result(run, file, look, _Rows(stack.pop_all()))


class _Rows:
    """The per-row diagnostics read the rows again, so the spool stays open for as long as any result holds this."""

    def __init__(self, spool: ExitStack) -> None:
        weakref.finalize(self, spool.close)


class Result:
    """One analysis. Under `by`, the overview; `groups` then holds each group's result."""

    def __init__(self, run: Run, file: ConfigFile, look: Look, spool: _Rows) -> None:
        self._run, self._file, self._look, self._spool = run, file, look, spool

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return msgspec.json.decode(b"".join(json_pieces(self._run.results)), type=dict[str, Any])

    @property
    def verdict(self) -> str:
        return self._run.digest.verdict

    @property
    def coefficients(self) -> "pd.DataFrame":
        if self.groups:
            return _pandas().concat({name: group.coefficients for name, group in self.groups.items()}, names=["group"])  # type: ignore[no-any-return]
        return _pandas().DataFrame(self._run.results["model"]["coefficients"]).set_index("name").astype(float)  # type: ignore[no-any-return]

    @property
    def findings(self) -> "pd.DataFrame":
        columns = ["code", "severity", "subject", "message", "action", "yaml"]
        return _pandas().DataFrame(self._run.results.get("findings", []), columns=columns)  # type: ignore[no-any-return]

    @property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """Each table of the report, whole and at full precision."""
        rows = {
            table.key: (table.heads, [[_value(cell) for cell in row] for row in table.rows])
            for table in tables_of(self._run)
        }
        return {key: _pandas().DataFrame(values, columns=list(heads)) for key, (heads, values) in rows.items()}

    @property
    @_taking_turns()
    def rows(self) -> "pd.DataFrame":
        """The diagnostics of each row that was used."""
        if self._run.rows is None:
            raise Refusal("An overview has no rows of its own. Take them from one of its `groups`.")
        return _pandas().concat(map(_pandas().DataFrame, self._run.rows()), ignore_index=True)  # type: ignore[no-any-return]

    @property
    def groups(self) -> dict[str, "Result"]:
        return {
            str(run.inputs.group): Result(run, self._file, self._look, self._spool) for run in self._run.groups.values()
        }

    @_taking_turns()
    def score(self, frame: object) -> "pd.DataFrame":
        """These rows with `fit`, `lower`, `upper` and `note` added, as `regreport score` gives them."""
        pandas = _pandas()
        if not isinstance(frame, pandas.DataFrame) and hasattr(frame, "__arrow_c_stream__"):
            frame = pa.table(frame)  # a stream can be read only once
        scored = score_frame(delivered_by(self._run, self._file.config), frame)
        own: pd.DataFrame = frame if isinstance(frame, pandas.DataFrame) else pa.table(frame).to_pandas()
        added = dict(zip(ADDED, [*scored.ends, scored.notes], strict=True))
        return own.rename(columns=renamed(list(own.columns))).assign(**added)

    @_taking_turns()
    def write(self, dir: str | os.PathLike[str], formats: Iterable[str] | str | None = None) -> Path:
        """Write into this folder, as `regreport run --out` does."""
        chosen = self._file.config.output.formats if formats is None else chosen_formats(formats)
        written = Writer(self._look, chosen, Renderer(), self._file).into(self._run, Path(dir))
        if written.problem:
            raise RegreportError(written.problem)
        for warning in written.warnings:
            warnings.warn(printable(warning), stacklevel=3)
        return written.folder

    @_taking_turns()
    def _repr_html_(self) -> str:
        page = Renderer().page(self._run.report, self._look).decode()
        return (
            '<iframe title="Report" sandbox="allow-scripts" style="width:100%;height:48em;border:0" '
            f'srcdoc="{html.escape(page)}"></iframe>'
        )

    def __repr__(self) -> str:
        return printable("\n".join(self._run.report.in_brief()))


def _pandas() -> Any:
    import pandas

    return pandas


def _value(cell: Cell) -> object:
    match cell:
        case Number():
            return cell.value
        case Status():
            return cell.word
        case Link():
            return cell.text
    return cell
