"""Checks the signed copy of a run's PDF. It fetches nothing, and trusts only the certificates that it is given."""

import datetime
import logging
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from asn1crypto.x509 import Certificate
from pyhanko.keys import load_certs_from_pemder
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import EmbeddedPdfSignature, validate_pdf_signature
from pyhanko.sign.validation.settings import KeyUsageConstraints
from pyhanko.sign.validation.status import PdfSignatureStatus, SignatureCoverageLevel
from pyhanko_certvalidator import ValidationContext

from regreport.archive.approval import APPROVALS, SIGNED_PDF, Approval
from regreport.archive.folders import inside
from regreport.archive.manifest import MANIFEST, file_sha256
from regreport.audit.checklist import Checklist
from regreport.audit.locate import WrongOption
from regreport.audit.signed_pages import adds_only_a_signature
from regreport.formats import FORMATS

PDF = FORMATS["pdf"].file_name

# pyHanko logs a traceback for each signer that it does not trust. The checklist says so in words.
logging.getLogger("pyhanko").addHandler(logging.NullHandler())


def statement(approval: Approval, folder: Path) -> str:
    """The signature's reason, which a PDF reader shows. Through the manifest, it covers every file of the run."""
    return f"Approved by {approval.name}: {approval.reason} (SHA-256 of {MANIFEST}: {file_sha256(folder / MANIFEST)})"


def may_sign(certificate: Certificate) -> bool:
    usage = certificate.key_usage_value
    return usage is None or bool(usage.native & {"digital_signature", "non_repudiation"})


def check_signatures(
    folder: Path, approvals: Sequence[Approval], trusted: Sequence[Path], checklist: Checklist
) -> None:
    roots = [certificate for path in trusted for certificate in _certificates_in(path)]
    try:
        reader = PdfFileReader(BytesIO((folder / SIGNED_PDF).read_bytes()))
        statuses = [_validate(signature, roots) for signature in reader.embedded_signatures]
        fault = _fault_in_copy(reader, statuses, folder) or _fault_in_statements(reader, approvals, folder)
    except Exception:  # pyHanko raises errors of many kinds on a damaged file
        fault = "is damaged: its signatures cannot be read."
    if fault:
        checklist.differences.append(f"{SIGNED_PDF} {fault}")
        return
    for status in statuses:
        checklist.confirmed.append(
            f"Signed by {_signer_of(status)} on {status.signer_reported_dt:%Y-%m-%d}. "
            f"The signature is intact, and covers {PDF} and the manifest."
        )
        _check_trust(status, bool(roots), checklist)


def _certificates_in(path: Path) -> list[Certificate]:
    try:
        certificates = load_certs_from_pemder([path])
        return [certificate for certificate in certificates if certificate.native]  # parsing waits until asked
    except (ValueError, TypeError):
        raise WrongOption(f"{path} is not a certificate. Give --trust one in PEM or DER form.") from None


def _validate(signature: EmbeddedPdfSignature, roots: list[Certificate]) -> PdfSignatureStatus:
    context = ValidationContext(trust_roots=roots, allow_fetching=False, moment=signature.self_reported_timestamp)
    # pyHanko would insist on one key usage, which many signing certificates do not state. See `may_sign`.
    return validate_pdf_signature(signature, context, context, key_usage_settings=KeyUsageConstraints(key_usage=set()))


def _fault_in_copy(reader: PdfFileReader, statuses: Sequence[PdfSignatureStatus], folder: Path) -> str | None:
    if not statuses:
        return "has no signature."
    for status in statuses:
        is_last = status is statuses[-1]
        is_covered = status.coverage == SignatureCoverageLevel.ENTIRE_FILE if is_last else status.docmdp_ok
        if not (status.intact and status.valid and is_covered):
            return f"was changed after it was signed: the signature of {_signer_of(status)} is not intact."
    original = inside(folder, PDF)
    if original is None or not (folder / SIGNED_PDF).read_bytes().startswith(original.read_bytes()):
        return f"is not a copy of this run's {PDF}."
    if not adds_only_a_signature(reader):
        return f"differs from {PDF} by more than its signatures."
    return None


def _fault_in_statements(reader: PdfFileReader, approvals: Sequence[Approval], folder: Path) -> str | None:
    signed = [signature.sig_object.get("/Reason") for signature in reader.embedded_signatures]
    if signed != [statement(approval, folder) for approval in approvals if approval.signed]:
        return f"was signed for another {MANIFEST}, or for other approvals than those in {APPROVALS}."
    return None


def _check_trust(status: PdfSignatureStatus, has_roots: bool, checklist: Checklist) -> None:
    signer = _signer_of(status)
    if not has_roots:
        checklist.unchecked.append(
            f"Anyone can make a certificate in the name of {signer}. To check this one, give --trust CERT."
        )
    elif not (status.trusted and status.validation_path and may_sign(status.signing_cert)):
        checklist.differences.append(f"{signer} is not trusted: no certificate from --trust vouches for this signer.")
    elif (end := min(each.not_valid_after for each in status.validation_path.iter_certs(include_root=True))) < _today():
        checklist.unchecked.append(
            f"The trust in {signer} expired on {end:%Y-%m-%d}, and only the signer's clock dates the signature."
        )
    else:
        checklist.confirmed.append(f"{signer} is trusted, by a certificate that you gave. Revocation is not looked up.")


def _signer_of(status: PdfSignatureStatus) -> str:
    subject = status.signing_cert.subject
    return f"'{subject.native.get('common_name') or subject.human_friendly}'"


def _today() -> datetime.datetime:
    """By the clock, whatever SOURCE_DATE_EPOCH says."""
    return datetime.datetime.now(datetime.UTC)
