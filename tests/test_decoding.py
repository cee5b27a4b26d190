"""Decoding in slots, on a seeded Whisper so small that many orders and lengths can be tried."""

import random

import pytest
import torch
from transformers import WhisperConfig, WhisperForConditionalGeneration

from harness.models.whisper.decoder import DecoderLayers, TokenChooser
from harness.models.whisper.network import Network, Sizes
from harness.models.whisper.slots import Decoder, Decoding, Slots

END, NEVER, NOT_FIRST, LIMIT, FRAMES, WIDTH = 1, [2, 3], [1, *range(4, 30)], 80, 6, 16
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(scope="module")
def network():
    halves = (("layers", 2), ("attention_heads", 2), ("ffn_dim", 32))
    sizes = {f"{half}_{name}": value for half in ("encoder", "decoder") for name, value in halves}
    tokens = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "decoder_start")}
    config = WhisperConfig(vocab_size=48, d_model=WIDTH, tie_word_embeddings=False, **sizes, **tokens)
    network = WhisperForConditionalGeneration(config).eval().requires_grad_(False)
    draws = torch.Generator().manual_seed(3)
    for name, weight in network.named_parameters():
        weight.normal_("layer_norm.weight" in name, 0.3, generator=draws)
    return network


@pytest.fixture(scope="module")
def clips(network):
    """Audio, a prompt, and the tokens and gaps that transformers gives with no cache, a clip at a time."""
    draws, made = torch.Generator().manual_seed(0), []
    for number in range(24):
        audio = torch.randn(FRAMES, WIDTH, generator=draws)
        prompt, tokens, gaps = torch.randint(48, (1 + number % 4,), generator=draws).tolist(), [], []
        while END not in tokens and len(prompt + tokens) < LIMIT:
            given = {"encoder_outputs": (audio[None],), "decoder_input_ids": torch.tensor([prompt + tokens])}
            logits = network(**given, use_cache=False).logits[0, -1]
            logits[NEVER + NOT_FIRST * (not tokens)] = -torch.inf
            best = logits.topk(2)
            tokens.append(best.indices[0].item())
            gaps.append((best.values[0] - best.values[1]).item())
        made.append((audio, prompt, tokens, gaps))
    lengths = {len(prompt + tokens) for _, prompt, tokens, _ in made}
    assert min(lengths) < 10 and LIMIT in lengths and len(lengths) > 8
    return made


def decoder_of(network, device="cpu"):
    weights, network = network.state_dict(), Network(Sizes.model_validate(network.config.to_dict()))
    network.requires_grad_(False).load_state_dict(weights)
    chooser = TokenChooser(network, {"suppress_tokens": NEVER, "begin_suppress_tokens": NOT_FIRST})
    return Decoder(DecoderLayers(network.model.decoder).to(device), chooser.to(device), FRAMES, END, LIMIT)


@torch.inference_mode()
def assert_decodes_as_transformers(decoder, clips, count):
    draws = random.Random(count)
    slots, begun = Slots(decoder, count), []
    for audio, prompt, tokens, gaps in draws.sample(clips, len(clips)):
        if sum(not decoding.finished for decoding, _, _ in begun) == count:
            slots.decode(may_remain=draws.randrange(count // 2, count))
        begun.append((Decoding(prompt), tokens, gaps))
        slots.add(begun[-1][0], audio)
    slots.decode()
    for decoding, tokens, gaps in begun:
        assert (decoding.finished, decoding.tokens) == (True, tokens)
        assert decoding.gaps == pytest.approx(gaps, abs=1e-4)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
@pytest.mark.parametrize("count", [1, 3, 7, 21, 40])
def test_tokens_depend_on_neither_the_slots_nor_when_a_clip_joins(network, clips, count, device):
    assert_decodes_as_transformers(decoder_of(network, device), clips, count)


@torch.inference_mode()
def test_an_overflow_does_not_reach_a_later_clip_in_its_slot(network, clips):
    by_length = sorted(clips, key=lambda clip: len(clip[1] + clip[2]))
    slots, overflowed = Slots(decoder_of(network), 3), Decoding([0] * (LIMIT - 1))
    slots.add(Decoding([0] * (LIMIT - 1)), clips[0][0])
    slots.add(overflowed, torch.full((FRAMES, WIDTH), torch.inf))
    slots.decode()
    begun = []
    for audio, prompt, tokens, _ in (by_length[0], by_length[-1], by_length[-2]):
        slots.decode(may_remain=1)  # The last joins in the overflow's slot, beside one that is further on.
        begun.append((Decoding(prompt), tokens))
        slots.add(begun[-1][0], audio)
    slots.decode()
    assert overflowed.gaps == [0]
    assert all(decoding.tokens == tokens for decoding, tokens in begun)


@torch.inference_mode()
def test_a_given_beginning_is_carried_on_unless_it_is_already_whole(network, clips):
    slots = Slots(decoder_of(network), 1)
    for audio, prompt, tokens, gaps in clips[:8]:
        for given in (1, len(tokens)):
            slots.add(decoding := Decoding(prompt, tokens[:given]), audio)
            slots.decode()
            assert decoding.tokens == tokens
            assert decoding.gaps == pytest.approx(gaps[given:], abs=1e-4)
