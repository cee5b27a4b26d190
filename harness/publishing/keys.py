"""ECDSA P-256 key pairs, as PEM files."""

import os
from collections.abc import Callable
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from harness.bundle.signatures import MOST_KEY_BYTES, SIGNER_NAME, SPKI
from harness.errors import BadInput
from harness.files import read_limited
from harness.writing import write_atomically


def require_signer_name(name: str) -> str:
    if not SIGNER_NAME.fullmatch(name):
        raise BadInput(f"{name!r} cannot name a signer. Name the key with up to 64 letters, digits and . _ - + @")
    return name


def keygen(name: Path | str, passphrase: str | None = None) -> tuple[Path, Path]:
    """Write `NAME.key`, which only its owner can read, and `NAME.pub`. Neither is ever overwritten."""
    require_signer_name(Path(name).name)
    private_path, public_path = Path(f"{name}.key"), Path(f"{name}.pub")
    for path in (private_path, public_path):
        if os.path.lexists(path):
            raise BadInput(f"{path} exists, and a key is never overwritten. Choose another name.")
    key = ec.generate_private_key(ec.SECP256R1())
    lock = serialization.BestAvailableEncryption(passphrase.encode()) if passphrase else serialization.NoEncryption()
    private_pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)
    write_atomically(private_path, private_pem, mode=0o600, replace=False)
    try:
        write_atomically(public_path, public_pem(key.public_key()).encode(), replace=False)
    except BaseException:  # Half a pair would block the next try.
        private_path.unlink()
        raise
    return private_path, public_path


def public_pem(key: ec.EllipticCurvePublicKey) -> str:
    return key.public_bytes(serialization.Encoding.PEM, SPKI).decode()


def read_private_key(path: Path, ask_passphrase: Callable[[], str]) -> ec.EllipticCurvePrivateKey:
    pem = read_limited(path, MOST_KEY_BYTES)
    locked = b"ENCRYPTED" in pem
    try:
        key = serialization.load_pem_private_key(pem, ask_passphrase().encode() if locked else None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        if locked:
            raise BadInput(f"{path}: the passphrase does not open this key.") from None
        key = None
    if not isinstance(key, ec.EllipticCurvePrivateKey) or not isinstance(key.curve, ec.SECP256R1):
        raise BadInput(f"{path}: not a private P-256 key. Give the NAME.key that `speech-harness keygen` wrote.")
    return key
