"""The commands. Each imports what it needs when it runs, so that --help is instant."""

import datetime
import gc
import io
import os
import re
import shlex
import signal
import sys
import warnings
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

import click

from regreport.characters import printable
from regreport.errors import Refusal, RegreportError, suggest
from regreport.formats import FORMATS, documents_among
from regreport.heap import tune_heap
from regreport.version import __version__
from regreport.wording import listing

if TYPE_CHECKING:
    from regreport.config.schema import ConfigFile

DIFFERENT = 3  # a gate failed, or verify found a difference
UNCHECKED = 4  # verify found no difference, but could not check everything
INTERRUPTED = 130
_PATH = click.Path(path_type=Path)
_FILE = click.Path(path_type=Path, exists=True, dir_okay=False)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="regreport %(version)s")
def commands() -> None:
    """Regression reports that say which problem changes the conclusion, and test the fix.

    Start with `regreport init DATA`, or `regreport example hills`.

    Exit codes: 0 done; 1 the machine failed us; 2 config or data refused; 3 a gate failed, or verify found
    a difference; 4 verify could not check everything.
    """


@commands.command()
@click.argument("config", type=_PATH)
@click.option("--out", type=_PATH, metavar="DIR", help="Write straight into DIR, not into a new run folder.")
@click.option(
    "--formats", metavar=",".join(FORMATS), help="Which outputs to write. Default: the config's, or html,pdf."
)
@click.option("--data", type=_PATH, metavar="PATH", help="Read this in place of the config's data.")
@click.option(
    "--as-of",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DATE",
    help="The date for window, max_age_days and waivers. Default: today.",
)
@click.option("--quiet", is_flag=True, help="Print only trouble.")
def run(
    config: Path, out: Path | None, formats: str | None, data: Path | None, as_of: datetime.datetime | None, quiet: bool
) -> int:
    """Fit the model in CONFIG, and write its report."""
    from regreport.config.schema import chosen_formats
    from regreport.render.renderer import start_renderer

    file = _load(config)
    chosen = file.config.output.formats if formats is None else chosen_formats(formats)
    with start_renderer(chosen, many=file.config.by is not None) as renderer, _Progress(quiet) as progress:
        from regreport.archive.history import history_folder
        from regreport.archive.manifest import RESULTS
        from regreport.render.look import load_look
        from regreport.run.compute import compute, spool_for
        from regreport.run.outputs import Writer

        look, history = load_look(file), history_folder(file)
        with spool_for(file) as spool:
            result = compute(
                file,
                look,
                spool,
                data=data,
                as_of=as_of.date() if as_of else None,
                is_kept=out is None,
                progress=progress,
            )
            progress("Writing the report", 0, 1)
            writer = Writer(look, chosen, renderer, file)
            written = writer.into(result, out) if out else writer.as_new_run(result, history)
    is_failed = result.digest.verdict == "failed"
    if is_failed or not quiet:
        shown = documents_among(written.hashes) or [RESULTS]
        _say(
            "\n".join([*result.report.in_brief(), *(f"Wrote {_near(written.folder / name)}" for name in shown)]),
            err=quiet,
        )
    for trouble in filter(None, [written.problem, *written.warnings]):
        _say(trouble, err=True)
    return DIFFERENT if is_failed else int(written.problem is not None)


@commands.command()
@click.argument("name", required=False)
@click.argument("folder", metavar="[DIR]", type=_PATH, default=".")
def example(name: str | None, folder: Path) -> None:
    """List the bundled examples, or write one as DIR/NAME.yaml with its data."""
    files = sorted(resources.files("regreport.configs").iterdir(), key=lambda file: file.name)
    texts = {file.name.removesuffix(".yaml"): file.read_text("utf-8") for file in files if file.name.endswith(".yaml")}

    def setting(text: str, key: str) -> str:
        return next(line.partition(": ")[2] for line in text.splitlines() if line.startswith(f"{key}: "))

    if name is None:
        _say("\n".join(f"{own:16}{setting(text, 'title')}" for own, text in texts.items()))
        return
    if name not in texts:
        raise Refusal(f"There is no example '{name}'. {suggest(name, texts)}")
    data = resources.files("regreport.examples")
    tables = {
        folder / own: data.joinpath(own).read_bytes() for own in re.findall(r"\.\./examples/([\w.-]+)", texts[name])
    }
    _create({folder / f"{name}.yaml": texts[name].replace("../examples/", "").encode(), **tables})


@commands.command()
@click.argument("data", type=_PATH)
@click.option("--response", metavar="COLUMN", help="The column to explain. Default: a guess, marked in the config.")
def init(data: Path, response: str | None) -> None:
    """Write a commented config for DATA, in the current folder."""
    from regreport.data.starter import starter_config

    text, problems = starter_config(data, response, Path.cwd())
    for problem in problems:
        _say(problem, err=True)
    name = data.resolve().name.partition(".")[0].strip("*?[] ") or "report"
    _create({Path(f"{name}.yaml"): text.encode()})


@commands.command()
@click.argument("config", type=_PATH)
def check(config: Path) -> None:
    """Validate CONFIG and its data, without fitting."""
    file = _load(config)
    from regreport.render.look import load_look
    from regreport.run.compute import check as check_data

    load_look(file)
    _say(f"{config} is valid. {check_data(file)}")


@commands.command()
@click.argument("folder", metavar="RUN_DIR", type=_PATH)
@click.argument("data", type=_PATH)
@click.option("--out", required=True, type=_PATH, metavar="FILE", help="The .csv or .parquet file to write.")
def score(folder: Path, data: Path, out: Path) -> None:
    """Apply a run's model to the rows of DATA, with no refit."""
    from regreport.run.score import score_file

    _say("\n".join(score_file(folder, data, out)))


@commands.command()
@click.argument("folder", metavar="RUN_DIR", type=_PATH)
@click.option("--data", type=_PATH, metavar="PATH", help="The data, if it is not where the config says.")
@click.option("--query", is_flag=True, help="Run the recorded SQL again, on the database that its url_env names.")
@click.option(
    "--trust",
    type=_FILE,
    multiple=True,
    metavar="CERT",
    help="A certificate that you trust: a signer's or its issuer's.",
)
def verify(folder: Path, data: Path | None, query: bool, trust: tuple[Path, ...]) -> int:
    """Check a run's record, then compute it and draw it again."""
    from regreport.audit.verify import verify as audit_run

    checklist = audit_run(folder, data, query, trust)
    _say("\n".join(checklist.lines()))
    if checklist.differences:
        return DIFFERENT
    return UNCHECKED if checklist.unchecked else 0


@commands.command()
@click.argument("folder", metavar="RUN_DIR", type=_PATH)
@click.option("--name", required=True, metavar="NAME", help="Who accepts the run.")
@click.option("--reason", required=True, metavar="TEXT", help="Why it is accepted.")
@click.option(
    "--key",
    type=_FILE,
    metavar="FILE.p12",
    help="Also sign a copy of the PDF. The key's passphrase is read from REGREPORT_KEY_PASSPHRASE.",
)
def approve(folder: Path, name: str, reason: str, key: Path | None) -> None:
    """Record who accepted a run, and make it the baseline."""
    from regreport.audit.approve import approve as approve_run

    _say("\n".join(approve_run(folder, name, reason, key)))


@commands.command()
@click.argument("first", metavar="RUN_DIR", type=_PATH)
@click.argument("second", metavar="RUN_DIR", type=_PATH)
def diff(first: Path, second: Path) -> None:
    """Say what changed between two runs, and why."""
    from regreport.audit.diff import diff as differences

    _say("\n".join(differences(first, second)))


def _say(text: str, err: bool = False) -> None:
    """Names and values come from users' files, and must not steer the terminal."""
    click.echo(printable(text), err=err)


def _load(config: Path) -> "ConfigFile":
    from regreport.config.load import load_config

    return load_config(config)


def _near(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _create(files: dict[Path, bytes]) -> None:
    """The first file is the config. Nothing of the user's is overwritten."""
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise Refusal(f"{path} already exists, with other content. Move it away, or use another folder.")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    _say(f"Wrote {listing(map(str, files))}.\nNext: regreport run {shlex.quote(str(next(iter(files))))}")


class _Progress:
    """One line, on a terminal only."""

    def __init__(self, quiet: bool) -> None:
        self._shown = not quiet and sys.stderr.isatty()

    def __enter__(self) -> "_Progress":
        return self

    def __call__(self, what: str, done: int, steps: int) -> None:
        self._show(f"{what}{f': {done / steps:.0%}' if steps > 1 else '...'}")

    def __exit__(self, *_: object) -> None:
        self._show("")

    def _show(self, text: str) -> None:
        if self._shown:
            click.echo(f"\r\x1b[K{text}", err=True, nl=False)


def exit_code_of(args: list[str]) -> int:
    try:
        return int(commands.main(args, prog_name="regreport", standalone_mode=False) or 0)
    except click.ClickException as error:
        usage = io.StringIO()
        error.show(usage)
        _say(usage.getvalue().rstrip(), err=True)
        return error.exit_code
    except click.Abort:
        return INTERRUPTED
    except (RegreportError, OSError, MemoryError) as error:
        _say(str(error) or "The machine ran out of memory.", err=True)
        return error.exit_code if isinstance(error, RegreportError) else 1


def _terminate(number: int, frame: object) -> None:
    """Unwinds as Ctrl-C does, so that temporary files are removed. A second signal must not cut that short."""
    signal.signal(number, signal.SIG_IGN)
    sys.exit(128 + number)


def main() -> None:
    # Imports make many objects and no garbage, and each BLAS call here gets one thread in any case.
    gc.set_threshold(100_000, 50, 50)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    tune_heap()
    warnings.filterwarnings("ignore", module="pyhanko")  # of its own deprecated imports, which no user can mend
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, _terminate)
    code = exit_code_of(sys.argv[1:])
    gc.freeze()  # spares a last, pointless collection of every imported module
    sys.exit(code)
