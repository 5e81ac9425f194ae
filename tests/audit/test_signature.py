import datetime
import hashlib
import io
import shutil
import socket
import subprocess

import pytest
from audit.certificates import PASSPHRASE, identity
from audit.folder_edits import contents, edit_manifest, read
from support import linear, project

import regreport

pytestmark = pytest.mark.filterwarnings("ignore:::pyhanko")
SIGNED = "report-signed.pdf"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("keys"), identity("Company authority")
    identities = {
        "authority": authority,
        "reviewer": identity("Reviewer", authority, may_sign=True),
        "author": identity("Author"),
        "namesake": identity("Company authority"),
        "expired": identity("Reviewer", authority, days_left=-1),
        "encrypting": identity("Reviewer", authority, may_sign=False),
    }
    for name, each in identities.items():
        each.save(folder / name)
    return folder


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("original"), linear(40), "document: {sections: [model]}")
    regreport.analyze(folder / "model.yaml").write(folder / "run", "pdf")
    return folder


@pytest.fixture
def delivered(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy") / "run"


@pytest.fixture
def sign(cli, delivered, keys, monkeypatch):
    monkeypatch.setenv("REGREPORT_KEY_PASSPHRASE", PASSPHRASE)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("the network was used"))
    return lambda role="reviewer": cli(
        "approve", delivered, "--name", role, "--reason", "Geprüft (水)", "--key", keys / f"{role}.p12"
    )


@pytest.fixture
def verify(cli, delivered, keys):
    """Without the data, so nothing is recomputed."""
    (delivered.parent / "data.csv").unlink()
    return lambda *roles: cli("verify", delivered, *(f"--trust={keys / role}.pem" for role in roles))


def test_two_people_sign_and_other_programs_accept_the_copy(sign, cli, delivered, keys, needs):
    before = contents(delivered)
    assert [sign("author")[0], sign()[0]] == [0, 0]
    assert before.items() < contents(delivered).items()
    code, said = cli("verify", delivered, "--trust", keys / "authority.pem", "--trust", keys / "author.pem")
    assert code == 0, said
    assert [said.count(text) for text in ("Signed by 'Author'", "Signed by 'Reviewer'", "is trusted")] == [1, 1, 2]
    signed = delivered / SIGNED
    told = subprocess.run([needs("pdfsig"), "-nocert", "-no-ocsp", signed], capture_output=True, text=True).stdout
    assert [told.count(text) for text in ("Signature is Valid", "ETSI.CAdES.detached", "Total document")] == [2, 2, 1]
    assert subprocess.check_output([needs("verapdf"), "--format", "text", "--flavour", "3a", signed]).startswith(
        b"PASS"
    )


def test_a_reader_of_the_copy_is_shown_the_manifests_hash(sign, delivered):
    import pypdf

    sign()
    [field] = pypdf.PdfReader(delivered / SIGNED).get_fields().values()
    assert hashlib.sha256((delivered / "manifest.json").read_bytes()).hexdigest() in field["/V"]["/Reason"]


def test_a_signer_is_trusted_only_against_a_given_certificate(sign, verify, monkeypatch):
    assert verify("authority")[0] == 3
    sign()
    code, said = verify()
    assert (code, "signature is intact" in said, "trusted" in said, "give --trust" in said) == (4, True, False, True)
    assert ["'Reviewer' is trusted" in verify(role)[1] for role in ("authority", "reviewer")] == [True, True]
    code, said = verify("namesake")
    assert (code, "'Reviewer' is not trusted" in said) == (3, True)
    later = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=31)
    monkeypatch.setattr("regreport.audit.signatures._today", lambda: later)
    assert "unchecked The trust in 'Reviewer' expired" in verify("authority")[1]


def replace_in(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def with_a_page_turned(path):
    from pyhanko.pdf_utils.generic import NumberObject
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter

    writer, output = IncrementalPdfFileWriter(io.BytesIO(path.read_bytes())), io.BytesIO()
    page, _ = writer.find_page_for_modification(0)
    page.get_object()["/Rotate"] = NumberObject(90)
    writer.mark_update(page)
    writer.write(output)
    return output.getvalue()


def rewrite_the_manifest(run):
    old = read(run / "approval.json")["manifest_sha256"]
    edit_manifest(run, lambda manifest: None)
    new = hashlib.sha256((run / "manifest.json").read_bytes()).hexdigest()
    replace_in(run / "approval.json", old.encode(), new.encode())


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda run: replace_in(run / SIGNED, b"%PDF-1.7", b"%PDF-1.6"), "is not intact"),
        (lambda run: (run / SIGNED).write_bytes(with_a_page_turned(run / SIGNED)), "is not intact"),
        (lambda run: (run / SIGNED).write_bytes(b"%PDF"), "is damaged"),
        (lambda run: shutil.copy(run / "report.pdf", run / SIGNED), "has no signature"),
        (lambda run: (run / SIGNED).unlink(), "is missing"),
        (lambda run: replace_in(run / "approval.json", b"reviewer", b"director"), "other approvals"),
        (rewrite_the_manifest, "another manifest.json"),
    ],
)
def test_an_edit_after_signing_is_caught_and_cannot_be_signed_over(sign, verify, delivered, edit, named):
    sign()
    edit(delivered)
    code, said = verify("authority")
    assert (code, named in said, "is trusted" in said) == (3, True, False)
    assert sign("author")[0] == 2


def test_a_page_that_was_changed_before_signing_is_caught(sign, verify, delivered, tmp_path, monkeypatch):
    (turned := tmp_path / "turned.pdf").write_bytes(with_a_page_turned(delivered / "report.pdf"))
    monkeypatch.setattr("regreport.audit.signing._file_to_sign", lambda folder: turned)
    sign()
    code, said = verify("authority")
    assert (code, "by more than its signatures" in said) == (3, True)


def test_what_cannot_be_signed_is_refused_and_records_nothing(sign, delivered, monkeypatch):
    def is_refused(role, named):
        before = contents(delivered)
        code, said = sign(role)
        return (code, named in said, contents(delivered)) == (2, True, before)

    assert is_refused("expired", "Use a current one")
    assert is_refused("encrypting", "not for signing")
    edit_manifest(delivered, lambda manifest: manifest["outputs"].pop("report.pdf"))
    assert is_refused("reviewer", "no report.pdf to sign")
    monkeypatch.setenv("REGREPORT_KEY_PASSPHRASE", "wrong")
    assert is_refused("reviewer", "Check the passphrase")
    monkeypatch.delenv("REGREPORT_KEY_PASSPHRASE")
    assert is_refused("reviewer", "Put its passphrase")


def test_a_file_that_is_no_certificate_is_refused(sign, cli, delivered, keys):
    sign()
    code, said = cli("verify", delivered, "--trust", keys / "reviewer.p12")
    assert (code, "is not a certificate" in said) == (2, True)


def test_without_the_extra_both_commands_say_how_to_get_it(sign, verify, monkeypatch):
    sign()
    for module in ("approve", "record"):
        monkeypatch.setattr(f"regreport.audit.{module}.find_spec", lambda name: None)
    assert [(code, "regreport[sign]" in said) for code, said in (sign(), verify())] == [(2, True), (4, True)]


def test_a_signed_run_is_not_written_over(sign, cli, delivered):
    sign()
    code, said = cli("run", delivered.parent / "model.yaml", "--out", delivered)
    assert (code, "holds a signed run" in said) == (2, True)
