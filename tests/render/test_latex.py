import re
import shutil
import subprocess

from render import sample_reports as samples

from regreport.document import Link, Number, Status, Table
from regreport.render.fonts import font_path
from regreport.render.latex import of_table

NAMES = [
    r"\input{absent} 50% #1 & $5",
    "[north]",
    "*star",
    "x^2 ~ {y} <a|b>",
    '"quoted" a--b ^^5c',
    "two\n\nparagraphs",
    "Größe, café",
]


def compiled(program, tables, folder, needs, preamble):
    """The text of a document that loads only the packages which the tables ask for."""
    packages = set()
    for table in tables:
        (folder / f"{table.key}.tex").write_bytes(content := of_table(table))
        packages.add(re.match(r"% Needs (.*)", content.decode())[1])
    inputs = "".join(rf"\input{{{table.key}}}\clearpage " for table in tables)
    body = rf"\begin{{document}}{inputs}\end{{document}}"
    (folder / "paper.tex").write_text(rf"\documentclass{{article}}{preamble}{''.join(sorted(packages))}{body}", "utf-8")
    command = [needs(program), "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120)
    assert done.returncode == 0, done.stdout[-1500:]
    assert re.findall(r"Overfull.*|Float too large.*", done.stdout) == []
    return subprocess.check_output([needs("pdftotext"), "-layout", folder / "paper.pdf", "-"], text=True)


def test_pdflatex_prints_users_text_as_it_is_and_keeps_to_the_page(needs, tmp_path):
    rows = [[name, Number(1e-19, "−1.2×10⁻¹⁹", strong=True), Status("not tried")] for name in NAMES]
    many = [[Link(f"row {row}", "a#b"), Number(row, f"{row}.5"), samples.LONG[: 3 * row]] for row in range(70)]
    wide = [[samples.LONG, *[Number(1, "1,234,567.8")] * 9, samples.CONTROLS]]
    tables = [
        Table("names", samples.MARKUP, ["[Term]", "R² at λ ≥ √2", "Result"], rows),
        Table("long", samples.LONG, ["Row", "Amount", "Note"], many, shown=60),
        Table("wide", "Wide.", ["Term", *["A long head of many words"] * 9, "Last"], wide),
        Table("none", "No rows.", ["Row", "Amount"], []),
    ]
    text = compiled("pdflatex", tables, tmp_path, needs, r"\usepackage[T1]{fontenc}\usepackage{lmodern}")
    words = " ".join(text.split())
    expected = [*(" ".join(name.split()) for name in NAMES), samples.MARKUP, "Not tried", "row 59", "first 60 of 70"]
    assert [each for each in expected if each not in words] == []
    assert "−1.2×10−19" in words.replace(" ", "")
    assert "row 60" not in words
    assert words.count("Row Amount Note") > 1
    assert b"LuaLaTeX" not in of_table(tables[0])


def test_other_scripts_are_left_to_lualatex_and_the_file_says_so(needs, tmp_path):
    table = Table("foreign", "Names.", ["Name"], [[name] for name in [*samples.FOREIGN[:2], *NAMES[:2]]])
    assert b"LuaLaTeX" in of_table(table)
    shutil.copy(font_path("sans"), tmp_path)
    text = compiled("lualatex", [table], tmp_path, needs, r"\usepackage{fontspec}\setmainfont{sans.ttf}")
    assert [name for [name] in table.rows if name not in text] == []


def test_a_plain_table_is_plain_booktabs():
    table = Table("fit", "The fit.", ["Term", "Estimate"], [["dist", Number(6.218, "6.2")]])
    lines = of_table(table).decode().splitlines()
    assert lines[0] == r"% Needs \usepackage{booktabs}"
    assert r"\caption{The fit.}\label{tab:fit}" in lines
    assert lines[-7:-2] == [r"\toprule", r"Term & Estimate \\", r"\midrule", r"dist & 6.2 \\", r"\bottomrule"]
