"""The share of small faults in the judging code that fail a test.

    python benchmarks/mutations.py --seed 1 --count 60 [TESTS...]

Each fault is one change to one token, made in a temporary copy. The tests run in the order given, up to the first
failure. A fault that changes no behaviour counts as missed, so the share is a lower bound.
"""

import argparse
import ast
import importlib
import multiprocessing
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
JUDGING_CODE = ("regreport/judge/*.py", "regreport/model/conclusions.py", "regreport/diagnostics/check.py")
COPIED = ("regreport", "configs", "templates", "examples", "tests", "docs")
FAST_TESTS = ("tests/judge", "tests/challenges")
SLOW_IMPORTS = ("numpy", "pandas", "pyarrow", "scipy.linalg", "scipy.special", "scipy.stats", "jinja2", "yaml")
PATIENCE = 600  # seconds, after which a fault is taken to have made a test hang
OPPOSITES = {
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
GRADES = (("serious", "caution", "note"), ("pass", "warn", "fail"), ("sound", "review", "failed"))


@dataclass(frozen=True)
class Site:
    path: Path  # within the project
    kind: str
    node: ast.expr
    replacements: list[ast.expr]


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Without type hints, assertions and the options of decorators, which decide nothing."""
    yield node
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns", "decorator_list"):
            continue
        for child in value if isinstance(value, list) else [value]:
            is_literal_type = isinstance(child, ast.Subscript) and ast.unparse(child.value) == "Literal"
            if isinstance(child, ast.AST) and not (is_literal_type or isinstance(child, ast.Assert)):
                yield from own_nodes(child)


def changes_of(node: ast.AST, codes: set[str]) -> tuple[str, list[ast.expr]] | None:
    match node:
        case ast.Constant(bool(value)):
            return "constant", [ast.Constant(not value)]
        case ast.Constant(int(value)):
            return "constant", [ast.Constant(value + 1), ast.Constant(value - 1)]
        case ast.Constant(float(value)):
            return "constant", [ast.Constant(own) for own in ((value * 2, value / 2) if value else (1.0,))]
        case ast.Constant(str(value)) if value in codes:
            return "code", [ast.Constant(value[:-1])]
        case ast.Constant(str(value)) if grades := next((own for own in GRADES if value in own), None):
            return "severity", [ast.Constant(other) for other in grades if other != value]
        case ast.Name("always" | "never" as name):
            return "severity", [ast.Name("never" if name == "always" else "always")]
        case ast.Compare(left, operators, rights):
            return "comparison", [
                ast.Compare(left, [*operators[:at], other(), *operators[at + 1 :]], rights)
                for at, operator in enumerate(operators)
                for other in OPPOSITES[type(operator)]
            ]
        case ast.BoolOp(operator, values):
            return "and/or", [ast.BoolOp(ast.Or() if isinstance(operator, ast.And) else ast.And(), values)]
    return None


def all_sites() -> list[Site]:
    paths = sorted(path.relative_to(ROOT) for pattern in JUDGING_CODE for path in ROOT.glob(pattern))
    nodes = [(path, node) for path in paths for node in own_nodes(ast.parse((ROOT / path).read_bytes()))]
    rules = [node for _, node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("On[")]
    codes = {rule.args[0].value for rule in rules}
    return [Site(path, own[0], node, own[1]) for path, node in nodes if (own := changes_of(node, codes))]


def mutated(source: bytes, node: ast.expr, replacement: ast.expr) -> bytes:
    lines = source.splitlines(keepends=True)
    start = len(b"".join(lines[: node.lineno - 1])) + node.col_offset
    end = len(b"".join(lines[: node.end_lineno - 1])) + node.end_col_offset
    return source[:start] + f"({ast.unparse(replacement)})".encode() + source[end:]


def run_tests(copy: Path, tests: list[str]) -> None:
    """In a process of its own, which exits with pytest's code."""
    os.chdir(copy)
    sys.path.insert(0, str(copy))
    os.environ["PYTHONPATH"] = str(copy)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    assert Path(importlib.import_module("regreport").__file__).is_relative_to(copy)
    sys.exit(pytest.main(["-x", "-q", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", *tests]))


def passes(copy: Path, tests: list[str]) -> bool:
    process = multiprocessing.get_context("fork").Process(target=run_tests, args=(copy, tests))
    process.start()
    process.join(PATIENCE)
    process.kill()
    process.join()
    return process.exitcode == 0


def write(path: Path, source: bytes) -> None:
    """Cached bytecode is told from new source only by its size and its time, in whole seconds."""
    path.write_bytes(source)
    for cached in path.parent.glob(f"__pycache__/{path.stem}.*"):
        cached.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("tests", nargs="*", default=list(FAST_TESTS))
    options = parser.parse_args()
    rng, sites = random.Random(options.seed), all_sites()
    for name in SLOW_IMPORTS:
        importlib.import_module(name)
    made, caught = Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder).resolve()
        shutil.copy(ROOT / "pyproject.toml", copy)
        for name in COPIED:
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        if not passes(copy, options.tests):
            sys.exit("The tests fail before any mutation.")
        for site in rng.sample(sites, min(options.count, len(sites))):
            source, replacement = (copy / site.path).read_bytes(), rng.choice(site.replacements)
            write(copy / site.path, mutated(source, site.node, replacement))
            is_caught = not passes(copy, options.tests)
            write(copy / site.path, source)
            made[site.kind] += 1
            caught[site.kind] += is_caught
            place = f"{site.path}:{site.node.lineno}:{site.node.col_offset + 1}"
            change = f"{ast.unparse(site.node)}  ->  {ast.unparse(replacement)}"
            print(f"{'caught' if is_caught else 'MISSED'} {place}  {change}", flush=True)
    print(", ".join(f"{kind} {caught[kind]}/{made[kind]}" for kind in sorted(made)))
    share = caught.total() / made.total()
    print(f"{caught.total()} of {made.total()} fail a test ({share:.0%}): seed {options.seed}, {len(sites)} sites")


if __name__ == "__main__":
    main()
