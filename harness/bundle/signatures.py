"""Signatures over `SHA256SUMS`: a Sigstore bundle around a DSSE envelope around an in-toto statement."""

import base64
import json
import re
from pathlib import Path
from typing import Any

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
    return key if isinstance(key, ec.EllipticCurvePublicKey) and isinstance(key.curve, ec.SECP256R1) else None


def read_public_key(path: Path) -> ec.EllipticCurvePublicKey:
    if key := parse_public_key(read_limited(path, MOST_KEY_BYTES)):
        return key
    raise BadInput(f"{path}: not a public P-256 key. Give the signer's NAME.pub.")


def key_id(key: ec.EllipticCurvePublicKey) -> str:
    return sha256_bytes(key.public_bytes(serialization.Encoding.DER, SPKI))


def signature_path(name: str) -> str:
    return f"{SIGNATURES}{name}.sigstore.json"


def check_signature(path: str, data: bytes, bundle_id: str) -> Signer:
    """Proves that the holder of a key signed this bundle. Whose key it is, only the reader can know."""
    try:
        if len(data) > _MOST_SIGNATURE_BYTES:
            raise ValueError
        envelope = json.loads(data)["dsseEnvelope"]
        payload, signature = base64.b64decode(envelope["payload"]), base64.b64decode(envelope["signatures"][0]["sig"])
        statement = json.loads(payload)
        definition = statement["predicate"]["buildDefinition"]
        name, pem = (definition["internalParameters"][field] for field in ("signer", "publicKey"))
        key = parse_public_key(pem.encode())
        kinds = (statement["_type"], statement["predicateType"], definition["buildType"])
        subject = statement["subject"]
        if key is None or not SIGNER_NAME.fullmatch(name):
            raise ValueError
        key.verify(signature, signed_bytes(payload), ec.ECDSA(hashes.SHA256()))
    except InvalidSignature:
        raise CheckFailed(f"{path}: the signature is not valid") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise CheckFailed(f"{path}: not a signature that this tool wrote") from None
    if data != wrapped(payload, signature, key):
        raise CheckFailed(f"{path}: changed since it was written")
    if kinds != (STATEMENT_TYPE, PREDICATE_TYPE, BUILD_TYPE):
        raise CheckFailed(f"{path}: a signature for another purpose, by its predicateType or buildType")
    if subject != subject_of(bundle_id):
        raise CheckFailed(f"{path}: signs another {CHECKSUMS}, so the bundle changed after it was signed")
    if path != signature_path(name):
        raise CheckFailed(f"{path}: renamed; it was written as {signature_path(name)}")
    return Signer(name=name, key_id=key_id(key))


def subject_of(bundle_id: str) -> list[dict[str, Any]]:
    return [{"name": CHECKSUMS, "digest": {"sha256": bundle_id}}]


def signed_bytes(payload: bytes) -> bytes:
    return b"DSSEv1 %d %s %d %s" % (len(_PAYLOAD_TYPE), _PAYLOAD_TYPE.encode(), len(payload), payload)


def wrapped(payload: bytes, signature: bytes, key: ec.EllipticCurvePublicKey) -> bytes:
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
