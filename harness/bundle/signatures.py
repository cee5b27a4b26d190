"""Signatures over `SHA256SUMS`: a Sigstore bundle around a DSSE envelope around an in-toto statement."""

import base64
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from harness.bundle.archive import CHECKSUMS, SIGNATURES
from harness.errors import BadInput, CheckFailed
from harness.files import read_limited, sha256_bytes
from harness.records import Record

SIGNER_NAME = re.compile(r"\w[\w.@+-]{0,63}")
MOST_KEY_BYTES = 2**20

SPKI = serialization.PublicFormat.SubjectPublicKeyInfo
_MEDIA_TYPE = "application/vnd.dev.sigstore.bundle.v0.3+json"
_PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "https://slsa.dev/provenance/v1"
BUILD_TYPE = "urn:speech-harness:bundle:1"
_MOST_SIGNATURE_BYTES = 2**16


class Signer(Record):
    name: str  # Chosen by the signer; only the key identifies anyone.
    key_id: str


def parse_public_key(pem: bytes) -> ec.EllipticCurvePublicKey | None:
    try:
        key = serialization.load_pem_public_key(pem)
    except (ValueError, UnsupportedAlgorithm):
        return None
    if isinstance(key, ec.EllipticCurvePublicKey) and isinstance(key.curve, ec.SECP256R1):
        return key
    return None


def read_public_key(path: Path) -> ec.EllipticCurvePublicKey:
    if key := parse_public_key(read_limited(path, MOST_KEY_BYTES)):
        return key
    raise BadInput(f"{path}: not a public P-256 key. Give the signer's NAME.pub.")


def key_id(key: ec.EllipticCurvePublicKey) -> str:
    return sha256_bytes(key.public_bytes(serialization.Encoding.DER, SPKI))


def signature_path(name: str) -> str:
    return f"{SIGNATURES}{name}.sigstore.json"


def check_signature(path: str, data: bytes, bundle_id: str) -> Signer:
    """Proves that the holder of a key signed this bundle. Only the reader can know whose key it is."""
    signed = _unwrapped(data)
    if signed is None:
        raise CheckFailed(f"{path}: not a signature that this tool wrote")
    try:
        signed.key.verify(signed.signature, signed_bytes(signed.payload), ec.ECDSA(hashes.SHA256()))
    except InvalidSignature:
        raise CheckFailed(f"{path}: the signature is not valid") from None
    if data != wrapped(signed.payload, signed.signature, signed.key):
        raise CheckFailed(f"{path}: changed since it was written")
    if signed.purpose != (STATEMENT_TYPE, PREDICATE_TYPE, BUILD_TYPE):
        raise CheckFailed(f"{path}: a signature for another purpose, by its predicateType or buildType")
    if signed.subject != subject_of(bundle_id):
        raise CheckFailed(f"{path}: signs another {CHECKSUMS}, so the bundle changed after it was signed")
    if path != signature_path(signed.name):
        raise CheckFailed(f"{path}: renamed; it was written as {signature_path(signed.name)}")
    return Signer(name=signed.name, key_id=key_id(signed.key))


class _SignedStatement(NamedTuple):
    payload: bytes
    signature: bytes
    # The payload says the rest.
    name: str
    key: ec.EllipticCurvePublicKey
    purpose: tuple[object, object, object]
    subject: object


def _unwrapped(data: bytes) -> _SignedStatement | None:
    """None for a file that does not have the shape of our signatures."""
    if len(data) > _MOST_SIGNATURE_BYTES:
        return None
    try:
        envelope = json.loads(data)["dsseEnvelope"]
        payload = base64.b64decode(envelope["payload"])
        signature = base64.b64decode(envelope["signatures"][0]["sig"])
        statement = json.loads(payload)
        definition = statement["predicate"]["buildDefinition"]
        name = definition["internalParameters"]["signer"]
        pem = definition["internalParameters"]["publicKey"].encode()
        purpose = (statement["_type"], statement["predicateType"], definition["buildType"])
        subject = statement["subject"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):  # A stranger's JSON can be anything.
        return None
    key = parse_public_key(pem)
    if key is None or not isinstance(name, str) or not SIGNER_NAME.fullmatch(name):
        return None
    return _SignedStatement(payload, signature, name, key, purpose, subject)


def subject_of(bundle_id: str) -> list[dict[str, Any]]:
    return [{"name": CHECKSUMS, "digest": {"sha256": bundle_id}}]


def signed_bytes(payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding, which is what the key signs."""
    return b"DSSEv1 %d %s %d %s" % (len(_PAYLOAD_TYPE), _PAYLOAD_TYPE.encode(), len(payload), payload)


def wrapped(payload: bytes, signature: bytes, key: ec.EllipticCurvePublicKey) -> bytes:
    """The signature's file."""

    def text(data: bytes) -> str:
        return base64.b64encode(data).decode()

    wrapper = {
        "mediaType": _MEDIA_TYPE,
        "verificationMaterial": {"publicKey": {"hint": text(bytes.fromhex(key_id(key)))}},
        "dsseEnvelope": {
            "payload": text(payload),
            "payloadType": _PAYLOAD_TYPE,
            "signatures": [{"sig": text(signature)}],
        },
    }
    return f"{json.dumps(wrapper, indent=2)}\n".encode()
