"""Signatures over `SHA256SUMS`: a Sigstore bundle around a DSSE envelope around an in-toto statement."""

import base64
import json
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from harness.bundle.archive import CHECKSUMS, SIGNATURES
from harness.bundle.keys import SIGNER_NAME, key_id, parse_public_key, public_pem
from harness.errors import CheckFailed
from harness.records import Record

_MEDIA_TYPE = "application/vnd.dev.sigstore.bundle.v0.3+json"
_PAYLOAD_TYPE = "application/vnd.in-toto+json"
_STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
_PREDICATE_TYPE = "https://slsa.dev/provenance/v1"
_BUILD_TYPE = "urn:speech-harness:bundle:1"
_MOST_SIGNATURE_BYTES = 2**16


class Signer(Record):
    name: str  # Chosen by the signer; only the key identifies anyone.
    key_id: str


def signature_path(name: str) -> str:
    return f"{SIGNATURES}{name}.sigstore.json"


def make_signature(bundle_id: str, name: str, key: ec.EllipticCurvePrivateKey, about: dict[str, str]) -> bytes:
    # The name and public key are signed too, so that a signature cannot be renamed and can be checked alone.
    signer = {"signer": name, "publicKey": public_pem(key.public_key())}
    statement = {
        "_type": _STATEMENT_TYPE,
        "subject": _subject(bundle_id),
        "predicateType": _PREDICATE_TYPE,
        "predicate": {
            "buildDefinition": {"buildType": _BUILD_TYPE, "externalParameters": about, "internalParameters": signer},
            "runDetails": {"builder": {"id": "urn:speech-harness"}},
        },
    }
    payload = json.dumps(statement).encode()
    return _wrapped(payload, key.sign(_signed_bytes(payload), ec.ECDSA(hashes.SHA256())), key.public_key())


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
        key.verify(signature, _signed_bytes(payload), ec.ECDSA(hashes.SHA256()))
    except InvalidSignature:
        raise CheckFailed(f"{path}: the signature is not valid") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise CheckFailed(f"{path}: not a signature that this tool wrote") from None
    if data != _wrapped(payload, signature, key):
        raise CheckFailed(f"{path}: changed since it was written")
    if kinds != (_STATEMENT_TYPE, _PREDICATE_TYPE, _BUILD_TYPE):
        raise CheckFailed(f"{path}: a signature for another purpose, by its predicateType or buildType")
    if subject != _subject(bundle_id):
        raise CheckFailed(f"{path}: signs another {CHECKSUMS}, so the bundle changed after it was signed")
    if path != signature_path(name):
        raise CheckFailed(f"{path}: renamed; it was written as {signature_path(name)}")
    return Signer(name=name, key_id=key_id(key))


def _subject(bundle_id: str) -> list[dict[str, Any]]:
    return [{"name": CHECKSUMS, "digest": {"sha256": bundle_id}}]


def _signed_bytes(payload: bytes) -> bytes:
    return b"DSSEv1 %d %s %d %s" % (len(_PAYLOAD_TYPE), _PAYLOAD_TYPE.encode(), len(payload), payload)


def _wrapped(payload: bytes, signature: bytes, key: ec.EllipticCurvePublicKey) -> bytes:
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
