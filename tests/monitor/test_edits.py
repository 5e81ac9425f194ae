"""What a report says of an edit to its config."""

from support import project


def test_a_changed_key_is_shown_with_its_old_and_new_value_and_the_change_in_error(tmp_path, cli):
    config = project(tmp_path) / "model.yaml"
    assert cli("run", config)[0] == 0
    config.write_text(config.read_text().replace("[a, b, g]", "[a, g]"))
    assert cli("run", config)[0] == 0
    page = sorted(tmp_path.glob("reports/model/2*/report.html"))[-1].read_text("utf-8")
    assert "The key predictors was [a, b, g], and is [a, g]." in page
    assert "The leave-one-out error went from" in page
