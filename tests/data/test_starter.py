import csv
import random

import pytest

import regreport
from regreport.config.load import load_config
from regreport.data.starter import starter_config
from regreport.errors import Refusal

AWKWARD = ["no", "2019", "Revenue ($)", "a: b # c", "`q`", 'it\'s "x"', "[1, 2]", "null", "x^2", "a\\b", "Größe"]


@pytest.fixture
def start(tmp_path):
    def start(columns, response=None):
        data, folder = tmp_path / "my data #1.csv", tmp_path / "configs"
        folder.mkdir(exist_ok=True)
        with data.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        (folder / "a.yaml").write_text(starter_config(data, response, folder)[0], encoding="utf-8")
        regreport.analyze(folder / "a.yaml")  # it must run as it is
        return load_config(folder / "a.yaml")

    return start


def numbers(seed, rows=30):
    draw = random.Random(seed)
    return [round(draw.gauss(10, 2), 2) for _ in range(rows)]


def test_awkward_names_survive(start):
    config = start({name: numbers(name) for name in AWKWARD}, "REVENUE ($)").config
    assert (config.data, config.response) == ("../my data #1.csv", "Revenue ($)")
    assert list(config.predictors) == [name for name in AWKWARD if name != "Revenue ($)"]


def test_columns_that_cannot_serve_are_commented_out(start):
    columns = {
        "order_id": range(500, 530),
        "day": [f"2024-01-{at + 1:02}" for at in range(30)],
        "remark": [f"note {at}" for at in range(30)],
        "site": ["a", "b", "c"] * 10,
        "same": [1] * 30,
        "typo": [*numbers(0, 29), "4..1"],
        "x": numbers(1),
        "price": numbers(2),
    }
    file = start(columns)
    assert (file.config.id, file.config.response, file.config.predictors) == ("order_id", "price", ("site", "x"))
    assert all(said in file.text for said in ("# - day", "# - remark", "constant", "'4..1'", "category, 3 levels"))


def test_a_column_that_cannot_be_read_is_not_left_out_in_silence(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        f"{'tbc' if at == 7 else at * at % 11},{a},{y}"
        for at, (a, y) in enumerate(zip(numbers(1), numbers(2), strict=True))
    ]
    (tmp_path / "sales.csv").write_text("\n".join(["spend,a,y", *rows]))
    assert "Left out 'spend': sales.csv, data row 8" in cli("init", "sales.csv")[1]


def test_there_are_never_more_predictors_than_the_rows_can_bear(start):
    assert len(start({f"x{at}": numbers(at, 6) for at in range(9)}).config.predictors) == 3


@pytest.mark.parametrize(("response", "cause"), [("prise", "Did you mean 'price'"), ("site", "must hold numbers")])
def test_a_wrong_response_is_refused(start, response, cause):
    with pytest.raises(Refusal, match=cause):
        start({"site": ["a", "b"] * 15, "price": numbers(1)}, response)


def test_a_column_in_doubt_gets_its_likely_type_or_is_left_out(start):
    columns = {
        "season": ["2005-06", "2006-07", "2007-08"] * 10,
        "area": [f"{value} m²" for value in numbers(1)],
        "day": [20240101 + at for at in range(30)],
        "sales": ["2.1M", "900K", "1.5M"] * 10,
        "region": ["North", "north", "South"] * 10,
        "essay": [f"{at}{'a' * 400}" for at in range(30)],
        "price": numbers(2),
    }
    file = start(columns)
    types = {name: column.type for name, column in file.config.columns.items()}
    assert (file.config.id, file.config.predictors) == (None, ("season", "area"))
    assert types == {"season": "category", "area": "number", "day": "date"}
    assert all(said in file.text for said in ("quantities as text", "differ only in case"))


def test_the_guess_prefers_an_outcome_and_numbers_that_only_name_things_are_spotted(start):
    columns = {
        "Order": range(1, 31),
        "PID": [500 + 7 * at for at in range(30)],
        "SalePrice": numbers(1),
        "area": numbers(2),
        "SubClass": [20, 60, 120] * 10,
        "Mo.Sold": [1 + at % 12 for at in range(30)],
    }
    config = start(columns).config
    assert (config.response, config.predictors) == ("SalePrice", ("area", "SubClass", "Mo.Sold"))
    assert config.columns["SubClass"].type == "category"
