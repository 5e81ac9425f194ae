"""Signs a copy of a run's PDF, as PAdES B-B. No time server is asked, so the time is the signer's own word."""

import datetime
import os
from io import BytesIO
from pathlib import Path

from asn1crypto.x509 import Certificate
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign.fields import SigSeedSubFilter
from pyhanko.sign.signers import PdfSignatureMetadata, SimpleSigner, sign_pdf

from regreport.archive.approval import SIGNED_PDF, Approval, read_approvals
from regreport.archive.manifest import read_manifest
from regreport.audit.checklist import Checklist
from regreport.audit.signatures import PDF, check_signatures, may_sign, statement
from regreport.errors import Refusal

PASSPHRASE = "REGREPORT_KEY_PASSPHRASE"


def signed_copy(folder: Path, approval: Approval, key: Path) -> bytes:
    """A later signature is added to the copy, and leaves the earlier ones intact."""
    signer = _signer(key)
    writer = IncrementalPdfFileWriter(BytesIO(_file_to_sign(folder).read_bytes()))
    details = PdfSignatureMetadata(
        field_name=f"Approval {len(read_approvals(folder)) + 1}",
        reason=statement(approval, folder),
        subfilter=SigSeedSubFilter.PADES,
    )
    signed = BytesIO()
    sign_pdf(writer, details, signer, output=signed)
    return signed.getvalue()


def _file_to_sign(folder: Path) -> Path:
    if PDF not in read_manifest(folder).outputs:
        raise Refusal(f"{folder} has no {PDF} to sign. Run the config again, with pdf among its formats.")
    if not (folder / SIGNED_PDF).exists():
        if any(approval.signed for approval in read_approvals(folder)):
            raise Refusal(f"{folder / SIGNED_PDF} is missing, and with it an earlier signature. Restore it.")
        return folder / PDF
    earlier = Checklist()
    check_signatures(folder, read_approvals(folder), (), earlier)
    if earlier.differences:
        raise Refusal(f"{folder} cannot be signed: {earlier.differences[0]} Restore it, or run the config again.")
    return folder / SIGNED_PDF


def _signer(key: Path) -> SimpleSigner:
    passphrase = os.fsencode(os.environ.get(PASSPHRASE, ""))
    try:
        signer: SimpleSigner = SimpleSigner.load_pkcs12_data(key.read_bytes(), (), passphrase or None)
    except ValueError:
        advice = f"Check the passphrase in {PASSPHRASE}" if passphrase else f"Put its passphrase in {PASSPHRASE}"
        raise Refusal(f"{key} cannot be opened as a PKCS #12 key. {advice}.") from None
    except AttributeError:  # pyHanko takes it that both are there
        raise Refusal(f"{key} must hold both a private key and its certificate. Export it again, with both.") from None
    certificate: Certificate = signer.signing_cert
    start, end = certificate.not_valid_before, certificate.not_valid_after
    if not start <= datetime.datetime.now(datetime.UTC) <= end:
        raise Refusal(f"The certificate in {key} is valid from {start:%Y-%m-%d} to {end:%Y-%m-%d}. Use a current one.")
    if not may_sign(certificate):
        raise Refusal(f"The certificate in {key} is not for signing. Use one whose key usage allows signatures.")
    return signer
