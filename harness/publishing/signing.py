"""`sign`: adds a signature to a bundle or an audit record."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from harness.bundle import signatures
from harness.bundle.archive import id_of, read_archive
from harness.bundle.signatures import Signer, key_id, signature_path
from harness.errors import BadInput
from harness.publishing.folders import zipped
from harness.publishing.keys import public_pem, read_private_key, require_signer_name
from harness.publishing.soundness import require_sound
from harness.writing import write_atomically


def make_signature(bundle_id: str, name: str, key: ec.EllipticCurvePrivateKey, about: dict[str, str]) -> bytes:
    # The name and public key are signed too, so that a signature cannot be renamed and can be checked alone.
    signer = {"signer": name, "publicKey": public_pem(key.public_key())}
    definition = {"buildType": signatures.BUILD_TYPE, "externalParameters": about, "internalParameters": signer}
    statement = {
        "_type": signatures.STATEMENT_TYPE,
        "subject": signatures.subject_of(bundle_id),
        "predicateType": signatures.PREDICATE_TYPE,
        "predicate": {"buildDefinition": definition, "runDetails": {"builder": {"id": "urn:speech-harness"}}},
    }
    payload = json.dumps(statement).encode()
    signature = key.sign(signatures.signed_bytes(payload), ec.ECDSA(hashes.SHA256()))
    return signatures.wrapped(payload, signature, key.public_key())


@contextmanager
def _one_signer_at_a_time(target: Path) -> Iterator[None]:
    """Each writes the whole zip again, which would drop a signature that was added meanwhile."""
    if not target.is_file() or sys.platform == "win32":
        yield
        return
    import fcntl

    while True:
        with target.open("rb+") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX)
            if os.path.samestat(os.fstat(stream.fileno()), target.stat()):  # Else it was replaced while we waited.
                yield
                return


def sign(path: Path | str, key: Path | str, passphrase: str | Callable[[], str] = "") -> Signer:
    """Add a signature to a bundle or an audit record that is sound. The key file's name names the signer."""
    target, name = Path(path).resolve(), require_signer_name(Path(key).name.removesuffix(".key"))
    private = read_private_key(Path(key), passphrase if callable(passphrase) else lambda: passphrase)
    signer = Signer(name=name, key_id=key_id(private.public_key()))
    with _one_signer_at_a_time(target):
        archive = read_archive(Path(path))
        verification, contents = require_sound(archive, path)
        if signer in verification.signers:
            return signer
        if any(other.name.casefold() == name.casefold() for other in verification.signers):
            raise BadInput(f"{path} already has a signature by another key named {name}. Rename your key file.")
        if contents:
            about = {"fingerprint": contents.format_1_fingerprint or contents.results.fingerprint}
        else:
            about = {"audit": verification.notes[0]}
        signature = make_signature(id_of(archive.files), name, private, about)
        if target.is_dir():
            write_atomically(target / archive.folder / signature_path(name), signature)
        else:
            write_atomically(target, zipped({**archive.files, signature_path(name): signature}))
    return signer
