import html
import json
from pathlib import Path

import pytest

import regreport

REFERENCE = Path(__file__).parent / "reference"
FOLDERS = sorted(path for path in REFERENCE.iterdir() if path.is_dir() and path.name != "__pycache__")
CASES = sorted(path.parent for path in REFERENCE.rglob("expect.json"))


def assert_holds(want, got, path=""):
    """Records are matched by their identifier, and all else by position."""
    match want:
        case {"between": [low, high]}:
            assert low <= got <= high, path
        case {"any_of": options}:
            assert got in options, path
        case dict():
            for key, value in want.items():
                assert_holds(value, got[key], f"{path}.{key}")
        case [dict() as first, *_] if key := next(
            (key for key in ("name", "term", "id", "code") if key in first), None
        ):
            assert len(want) == len(got) or not path.endswith("coefficients"), path
            for record in want:
                assert_holds(record, next(own for own in got if own[key] == record[key]), f"{path}[{record[key]}]")
        case list():
            for place, pair in enumerate(zip(want, got, strict=True)):
                assert_holds(*pair, f"{path}[{place}]")
        case float():
            assert got == pytest.approx(want, rel=1e-7, abs=0), path
        case _:
            assert got == (pytest.approx(want, rel=1e-7) if type(want) is int else want), path


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_agrees_with_r(case, tmp_path, cli):
    expect = json.loads((case / "expect.json").read_text("utf-8"))
    if "args" in expect:
        assert (
            cli("run", case / "config.yaml", "--out", tmp_path, "--formats", "", *expect["args"])[0] == expect["exit"]
        )
        assert_holds(expect["results"], json.loads((tmp_path / "results.json").read_text("utf-8")))
        return
    try:
        result = regreport.analyze(case / "config.yaml")
    except regreport.Refusal as refusal:
        if "refused" not in expect:
            raise
        assert [word for word in expect["refused"] if word not in str(refusal)] == []
        return
    assert "results" in expect, "it was not refused"
    assert_holds(expect["results"], result.to_dict())
    shows, lacks = expect.get("report_shows", []), expect.get("report_lacks", [])
    if shows or lacks:
        page = (result.write(tmp_path, ["html"]) / "report.html").read_text("utf-8")
        assert [text for text in shows if text not in html.unescape(page) or ("<" in text and text in page)] == []
        assert [text for text in lacks if text in html.unescape(page)] == []


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_each_folder_has_cases_and_the_script_that_makes_their_values(folder):
    cases = sorted(path for path in folder.iterdir() if path.is_dir())
    assert cases
    assert cases == [case for case in CASES if case.parent == folder]
    assert (folder / "make.R").is_file()
