import io
import zipfile

from audit.folder_edits import forge
from support import linear


def repacked(path, old=b"", new=b""):
    output = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(output, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new) if name.endswith(".xml") else source.read(name))
    return output.getvalue()


def test_verify_draws_both_again_and_finds_a_forged_number(run, cli, tmp_path):
    out = tmp_path / "out"
    assert run(linear(40), "document: {sections: [model]}", "--out", out, "--formats", "docx,tex")[0] == 0
    code, said = cli("verify", out)
    assert (code, "DOCX was drawn again" in said, "TEX was drawn again" in said) == (0, True, True)
    forge(out, "report.docx", repacked(out / "report.docx"))
    code, said = cli("verify", out)
    assert (code, "Only the text of report.docx" in said) == (4, True)
    forge(out, "report.docx", repacked(out / "report.docx", b"40 of", b"41 of"))
    table = "tables/coefficients.tex"
    forge(out, table, (out / table).read_bytes().replace(b"a & ", b"a & 1"))
    code, said = cli("verify", out)
    assert (code, "report.docx was edited" in said, f"{table} was edited" in said) == (3, True, True)
