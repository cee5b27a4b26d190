"""Protocols: which metric, model and setting for which language. A new one is a module and an entry here."""

from harness.errors import BadInput
from harness.protocols.editing import LEMAS_EDIT, LIBRISPEECH_EDIT
from harness.protocols.lemas import LEMAS
from harness.protocols.libris2s import LIBRIS2S
from harness.protocols.protocol import Protocol
from harness.protocols.seed_tts import SEED_TTS

PROTOCOLS: dict[str, Protocol] = {
    protocol.name: protocol for protocol in (SEED_TTS, LEMAS, LEMAS_EDIT, LIBRISPEECH_EDIT, LIBRIS2S)
}


def protocol_named(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise BadInput(f"There is no protocol {name}. The protocols are: {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[name]
