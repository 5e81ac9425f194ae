"""Keys and certificates, made on the spot."""

import datetime
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12

PASSPHRASE = "öffne dich"


class Identity(NamedTuple):
    key: ec.EllipticCurvePrivateKey
    certificate: x509.Certificate

    def save(self, stem):
        """As STEM.p12 and STEM.pem."""
        lock = serialization.BestAvailableEncryption(PASSPHRASE.encode())
        stem.with_suffix(".p12").write_bytes(pkcs12.serialize_key_and_certificates(None, *self, None, lock))
        stem.with_suffix(".pem").write_bytes(self.certificate.public_bytes(serialization.Encoding.PEM))


def identity(role, issuer=None, days_left=30, may_sign=None):
    """Without an issuer, it is its own authority. Without `may_sign`, it states no key usage."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, role)])
    builder = x509.CertificateBuilder(
        issuer.certificate.subject if issuer else name,
        name,
        key.public_key(),
        x509.random_serial_number(),
        now - datetime.timedelta(days=60),
        now + datetime.timedelta(days=days_left),
    ).add_extension(x509.BasicConstraints(ca=issuer is None, path_length=None), critical=True)
    if may_sign is not None:
        builder = builder.add_extension(x509.KeyUsage(may_sign, False, False, False, True, *[False] * 4), critical=True)
    return Identity(key, builder.sign(issuer.key if issuer else key, hashes.SHA256()))
