import datetime
import random

import numpy as np
import pytest

from regreport.config.load import load_config
from regreport.config.write import to_yaml
from regreport.errors import Refusal

BASE = "data: a.csv\nresponse: y\n"
FULL = """\
title: Hills
data: {path: a.csv, missing: [NA, -999], decimal: ","}
response: time
predictors: [dist, "log(climb)"]
columns:
  dist: {label: Distance, range: [0, null]}
exclude:
  - {id: 007, reason: Wrong}
time: month
errors: {hac: 4}
hypotheses: [dist > 5, [a = 0, b = 0]]
predict:
  - {dist: 7, climb: 1e3}
ridge: {lambda: 1e-3}
gates: {max_dropped: 5%}
accept:
  - {finding: outlier, reason: Checked, until: 2030-12-31}
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "a.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(tmp_path / "a.yaml").config

    return load


@pytest.fixture
def refusal(load):
    def refusal(content):
        with pytest.raises(Refusal) as caught:
            load(content)
        return str(caught.value)

    return refusal


def test_a_value_is_not_cut_at_a_number_sign(load, refusal):
    assert "in quotes" in refusal(f"{FULL}by: Store #12")
    assert load(f"{FULL}by: Store # 12 of them").by == "Store"


def test_each_value_gets_the_type_of_its_key(load):
    config = load(FULL)
    assert (config.data.missing, config.exclude[0].id) == (("NA", "-999"), "007")
    assert (config.ridge.penalty, config.gates.max_dropped, config.errors.hac) == (0.001, 0.05, 4)
    assert config.columns["dist"].range == (0, None)
    assert config.hypotheses == ("dist > 5", ("a = 0", "b = 0"))
    assert config.accept[0].until == datetime.date(2030, 12, 31)


def test_names_stay_text(load):
    config = load(BASE + "predictors: [no, 2019, 010, 1:30, class, Revenue ($), 1.50]")
    assert config.predictors == ("no", "2019", "010", "1:30", "class", "Revenue ($)", "1.50")


def test_ignore_may_stay_beside_a_list_of_predictors(load):
    assert load(BASE + "predictors: x\nignore: [z]").predictors == ("x",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_on_windows(load, encoding):
    assert load((BASE + "predictors: [Länge]\n").replace("\n", "\r\n").encode(encoding)).predictors == ("Länge",)


def test_a_config_copied_from_a_web_page(load):
    assert load(BASE + "predictors:\n\xa0\xa0-\xa0x\ntitle:\xa0T").predictors == ("x",)


def test_all_mistakes_are_listed_at_once_with_their_lines(refusal):
    lines = refusal(BASE + "predictors: [x]\nweight: w\nconfidence: 95\nresponse: z\nerrors: {hac: 2}\n").splitlines()
    causes = ["Did you mean 'weights'?", "below 1", "repeated from line 2", "Name its column with 'time'"]
    assert len(lines) == len(causes)
    for number, (line, cause) in enumerate(zip(lines, causes, strict=True), 4):
        assert line.startswith(f"a.yaml, line {number}")
        assert cause in line


@pytest.mark.parametrize(
    ("line", "quoted"),
    [
        ("predictors: [`a b` + 1, x]", '"`a b` + 1"'),
        ("predictors: [g in (1, 2), x]", '"g in (1, 2)"'),
        ("predictors: [size[cm], x]", '"size[cm]"'),
        ("predictors: [x]\nwhere: `a b` > 1", '"`a b` > 1"'),
        ("predictors: [x]\nexclude: [{id: 1, reason: late, and wrong}]", '"late, and wrong"'),
        ("predictors: [x]\ndocument:\n  accent: #112233", '"#112233"'),
    ],
)
def test_text_that_yaml_needs_quoted_is_shown_quoted(refusal, line, quoted):
    assert quoted in refusal(BASE + line)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (BASE, "'predictors' is required"),
        ("- a\n- b", "expected keys and values"),
        (BASE + "predictors: !!python/name:os.getcwd", "needs quotes"),
        (BASE + "predictors: " + "[" * 5000, "nests more than"),
        (BASE + "predictors: &a [*a]", "nests more than"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), "aliases"),
        ("#" * 1_000_001, "larger than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_no_config_is_refused(refusal, content, cause):
    assert cause in refusal(content)


def test_a_url_in_place_of_its_variable_is_not_shown(refusal):
    message = refusal("data: {sql: select 1, url_env: 'postgresql://u:s3cret@h/d'}\nresponse: y\npredictors: x")
    assert "name of the environment variable" in message
    assert "s3cret" not in message


def test_a_dict_and_its_yaml_are_the_same_config(load):
    mapping = {"response": "no", "predictors": np.array(["2019", "`a, b`", "null"]), "confidence": np.float64(0.9)}
    config = load_config(mapping).config
    assert (config.response, config.predictors, config.confidence) == ("no", ("2019", "`a, b`", "null"), 0.9)
    assert load(to_yaml(mapping)) == config


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_config_ends_in_a_config_or_a_refusal(load, seed):
    draw = random.Random(seed)
    junk = [*":,[]{}\"'`#&*!|>%-?\t\n\0\\é ", "null", "<<: ", "&a ", "*a", "\n  ", "1e999", "---\n", '"\\U99999999"']
    outcomes = set()
    for _ in range(100):
        text = FULL
        for _ in range(draw.choice([1, 1, 4])):
            at = draw.randrange(len(text))
            text = text[:at] + draw.choice(junk) + text[at + draw.choice([0, 1, 8]) :]
        try:
            outcomes.add(type(load(text).response))
        except Refusal:
            outcomes.add(Refusal)
    assert outcomes == {str, Refusal}


def test_an_encoding_key_says_nothing_of_the_config_itself(load):
    config = load("data: {path: a.csv, encoding: cp1252}\nresponse: Größe\npredictors: [€]\n")
    assert (config.response, config.predictors) == ("Größe", ("€",))


@pytest.mark.parametrize("reason", ["Give the reason", "give the  reason.", '" "', "..."])
@pytest.mark.parametrize("decision", ["exclude: [{id: 3,", "accept: [{finding: outlier, until: 2030-01-01,"])
def test_a_decision_needs_a_real_reason(refusal, decision, reason):
    assert "reason: say why" in refusal(f"{BASE}predictors: [x]\n{decision} reason: {reason}}}]")


@pytest.mark.parametrize(
    ("setting", "limit"),
    [
        (f"columns: {{x: {{label: {'a' * 301}}}}}", "300 characters"),
        (f"title: {'a' * 301}", "300 characters"),
        (f"exclude: [{{id: 1, reason: {'a' * 2001}}}]", "2,000 characters"),
        (f"hypotheses: [{'x + ' * 500}x = 0]", "2,000 characters"),
        (f"hypotheses: [x > 0, [{'x = 0, ' * 200}]]", "201 equations"),
        (f"exclude: [{'{id: 1, reason: Spilt}, ' * 1001}]", "the limit is 1,000"),
    ],
    ids=lambda value: value[:20],
)
def test_what_the_report_prints_has_a_limit(refusal, setting, limit):
    assert limit in refusal(f"{BASE}predictors: [x]\n{setting}")
