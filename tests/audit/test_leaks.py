"""What reaches a reader, a terminal and the calling process."""

import re
import subprocess
import sys

import pypdf
import yaml
from audit.folder_edits import read
from support import analyse, linear, project

import regreport

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
THREADS = """
import gc, os, sys, warnings
from concurrent.futures import ThreadPoolExecutor
import matplotlib, scipy.special
environment = dict(os.environ)
import regreport
regreport.analyze
from threadpoolctl import threadpool_info, threadpool_limits
threadpool_limits(2, "blas")
def state():
    blas = {each["filepath"]: each["num_threads"] for each in threadpool_info()}
    return blas, gc.isenabled(), sys.stdout, matplotlib.rcParams["svg.fonttype"], list(warnings.filters)
def write(name):
    return (regreport.analyze("model.yaml").write(name, ["pdf"]) / "report.pdf").read_bytes()
before = state()
with ThreadPoolExecutor(4) as pool:
    documents = set(pool.map(write, "abcd"))
print(len(documents), state() == before, dict(os.environ) == environment)
"""


def everything_in(folder):
    """The HTML, the PDF's text and its attachments."""
    pdf = pypdf.PdfReader(folder / "report.pdf")
    attached = {name: content.decode() for name, [content] in pdf.attachments.items()}
    text = " ".join(" ".join(page.extract_text().split()) for page in pdf.pages)
    return (folder / "report.html").read_text("utf-8"), text, attached


def test_documents_hold_no_comment_and_no_folder(tmp_path):
    folder = tmp_path / "okapi"
    folder.mkdir()
    config = project(folder, linear(40), f"# ask zebra for the key\nengine: {{scratch: {folder}}}") / "model.yaml"
    linear(2).to_csv(folder / "new.csv", index=False)
    config.write_text(config.read_text().replace("data.csv", f"{folder}/data.csv") + "predict: ../okapi/new.csv\n")
    html, text, attached = everything_in(regreport.analyze(config).write(tmp_path / "out", ["html", "pdf"]))
    assert not re.search("zebra|okapi", " ".join([html, text, *attached.values()]))
    settings = {"data": "data.csv", "response": "y", "predictors": ["a", "b", "g"], "predict": "new.csv"}
    assert yaml.safe_load(attached["model.yaml"]) == settings
    assert attached["results.json"] == (tmp_path / "out/results.json").read_text("utf-8")
    assert "Attached to this PDF: results.json and model.yaml." in text


def test_sections_that_are_switched_off_leave_no_id_behind(tmp_path):
    table = linear(60).assign(patient=[f"patient-{row}" for row in range(60)])
    document = {"sections": ["methods"], "commentary": {"residuals": "Ask patient-9."}}
    result = analyse(table, id="patient", exclude=[{"id": "patient-3", "reason": "Withdrew"}], document=document)
    html, text, attached = everything_in(result.write(tmp_path, ["html", "pdf"]))
    assert "patient-" in str(read(tmp_path / "results.json"))
    assert ("patient-" in html + text, attached, "Attached" in text) == (False, {}, False)


def test_control_characters_do_not_reach_the_terminal(run, cli, tmp_path):
    mark = "\x1b]0;owned\x07\x9b\u202e"
    table = linear(60).assign(name=[f"row{mark}{row}" for row in range(60)], g=lambda table: table.g + mark)
    table.loc[5, "y"] += 40
    out = tmp_path / f"out{mark}"
    said = [
        run(table, "id: name", "--out", out, "--formats", "")[1],
        cli("diff", out, out)[1],
        cli("approve", out, "--name", f"Reviewer{mark}", "--reason", "Read")[1],
        cli("verify", out)[1],
        cli("verify", out, mark)[1],
        cli("check", mark)[1],
        repr(analyse(table, id="name")),
    ]
    assert all("owned" in text for text in said)
    assert CONTROLS.findall("".join(said)) == []


def test_threads_write_the_same_documents_and_leave_the_process_as_it_was(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    monkeypatch.delenv("KMP_DUPLICATE_LIB_OK", raising=False)
    project(tmp_path, linear(40), "document: {sections: [checks]}")
    done = subprocess.run([sys.executable, "-c", THREADS], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("1 True True\n", "")
