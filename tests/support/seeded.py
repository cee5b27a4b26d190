"""Small checkpoints with seeded values, for the architectures whose real weights are too large for tests."""

import json
import runpy

import h5py
import numpy as np
import torch
import yaml

from harness.models.networks.funasr_output import contained
from tests.support.paths import KNOWN

_SMALL = {"attention_heads": 2, "linear_units": 32, "kernel_size": 3, "sanm_shfit": 0}
_FULL_SIZE = {"attention_heads": 4, "linear_units": 2048, "kernel_size": 11, "sanm_shfit": 0}
CHARACTERS = "我們學習漢語今天早上河边起了大雾"


def from_layout(name, path):
    """`utmos` or `eres2net`, at full size, with the values that the known answers were made from."""
    seeded_state = runpy.run_path(KNOWN / "seeded_from_layout.py")["seeded_state"]
    torch.save(seeded_state(KNOWN / name / "layout.tsv"), path)
    return path


def mosnet(path):
    """In the layout of the authors' Keras file."""
    widths = (1, *(width for width in (16, 32, 64, 128) for _ in range(3)))
    kernels = {f"conv2d_{layer}": (3, 3, widths[layer - 1], widths[layer]) for layer in range(1, len(widths))}
    kernels |= {"time_distributed_2": (256, 128), "Frame_score": (128, 1)}
    kernels |= {f"bidirectional_1/{direction}_lstm_1": (512, 512) for direction in ("forward", "backward")}
    random = np.random.default_rng(0)
    with h5py.File(path, "w") as file:
        for layer, shape in kernels.items():
            for name, own in (("kernel", shape), ("bias", shape[-1]), ("recurrent_kernel", (128, 512))):
                values = random.normal(0, 0.05, own).astype(np.float32)
                file[f"model_weights/{layer.partition('/')[0]}/{layer}/{name}:0"] = values
    return path


def _paraformer_config(kind, full_size):
    width, sizes = (512, _FULL_SIZE) if full_size else (32, _SMALL)
    blocks = {"encoder": 50, "decoder": 16} if full_size else {"encoder": 2, "decoder": 1}
    encoder = {"output_size": width, "input_layer": "pe", "selfattention_layer_type": "sanm"}
    config = {
        "model": kind,
        "model_conf": {"ctc_weight": 0.0, "predictor_bias": 1, "inner_dim": width},
        "encoder": "SANMEncoder",
        "encoder_conf": {"num_blocks": blocks["encoder"], **encoder, **sizes},
        "decoder": "ParaformerSANMDecoder",
        "decoder_conf": {"num_blocks": blocks["decoder"], "att_layer_num": blocks["decoder"], **sizes},
        "predictor": "CifPredictorV2",
        "predictor_conf": {"idim": width, "l_order": 1, "r_order": 1, "tail_threshold": 0.45},
        "frontend": "WavFrontend",
        "frontend_conf": {"fs": 16000, "window": "hamming", "n_mels": 80, "lfr_m": 7, "lfr_n": 6},
        "tokenizer": "CharTokenizer",
        "tokenizer_conf": {"unk_symbol": "<unk>", "split_with_space": True},
    }
    if kind == "SeacoParaformer":
        config |= {"predictor": "CifPredictorV3", "seaco_decoder": "ParaformerSANMDecoder"}
        config["predictor_conf"] |= {"upsample_times": 3, "upsample_type": "cnn_blstm", "use_cif1_cnn": False}
        config["seaco_decoder_conf"] = {"num_blocks": 1, "use_output_layer": False, "wo_input_layer": True, **sizes}
        config["frontend_conf"]["dither"] = 0.0 if full_size else 1.0
    return config


def paraformer(folder, kind, full_size=False, config=None):
    from funasr import AutoModel

    folder.mkdir()
    config = config or _paraformer_config(kind, full_size)
    tokens = list(map(chr, range(0x4E00, 0x6ED0))) if full_size else [*CHARACTERS, "a", "b", "ok@@", "go"]
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    (folder / "tokens.json").write_text(json.dumps(["<blank>", "<s>", "</s>", *tokens, "<unk>"]))
    (folder / "seg_dict").write_text("".join(f"{character} {character}\n" for character in CHARACTERS), "utf-8")
    scales = "".join(
        f"<{name}> 560 560\n<LearnRateCoef> 0 [ {f'{value} ' * 560}]\n"
        for name, value in (("AddShift", -8), ("Rescale", 0.2))
    )
    (folder / "am.mvn").write_text(f"<Nnet>\n{scales}</Nnet>\n")
    paths = {
        "init_param": "model.pt",
        "config": "config.yaml",
        "tokenizer_conf": {"token_list": "tokens.json", "seg_dict_file": "seg_dict"},
        "frontend_conf": {"cmvn_file": "am.mvn"},
    }
    (folder / "configuration.json").write_text(json.dumps({"file_path_metas": paths}))
    config["tokenizer_conf"]["token_list"] = str(folder / "tokens.json")
    with contained():
        built = AutoModel(**config, device="cpu", disable_update=True, seed=7, ncpu=torch.get_num_threads())
    state = built.model.state_dict()
    state["decoder.output_layer.bias"][:3] = -100  # The blank and the sentence marks would leave no transcript.
    torch.save(state, folder / "model.pt")
    return folder


def wavlm_xvector(folder):
    """With the weight-norm names of the published checkpoint. Returns the network as transformers built it."""
    from transformers import WavLMConfig, WavLMForXVector

    folder.mkdir()
    torch.manual_seed(0)
    config = WavLMConfig(
        **{"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64},
        **{"conv_dim": [32] * 7, "tdnn_dim": [32] * 5, "xvector_output_dim": 16, "use_weighted_layer_sum": True},
        initializer_range=0.2,
    )
    network = WavLMForXVector(config).eval()
    old_names = {"parametrizations.weight.original0": "weight_g", "parametrizations.weight.original1": "weight_v"}
    state = network.state_dict()
    for new, old in old_names.items():
        state = {name.replace(new, old): tensor for name, tensor in state.items()}
    torch.save(state, folder / "pytorch_model.bin")
    config.to_json_file(folder / "config.json")
    (folder / "preprocessor_config.json").write_text('{"do_normalize": false}')
    return network


_WAV2VEC = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
_WAV2VEC |= {"conv_dim": [32] * 7, "initializer_range": 0.2}


def saved_xvector(folder, seed=0):
    """As `save_pretrained` writes it, and of a family that no pin has. Returns the network."""
    from transformers import UniSpeechSatConfig, UniSpeechSatForXVector, Wav2Vec2FeatureExtractor

    torch.manual_seed(seed)
    network = UniSpeechSatForXVector(UniSpeechSatConfig(**_WAV2VEC, tdnn_dim=[32] * 5, xvector_output_dim=16)).eval()
    network.save_pretrained(folder)
    Wav2Vec2FeatureExtractor(do_normalize=True).save_pretrained(folder)
    return network


def saved_moonshine(folder, tokenizer_file):
    """A sequence-to-sequence recogniser whose own settings ask for sampling. Returns the network and its tokenizer."""
    from transformers import (
        MoonshineConfig,
        MoonshineForConditionalGeneration,
        PreTrainedTokenizerFast,
        Wav2Vec2FeatureExtractor,
    )

    torch.manual_seed(0)
    layers = {"encoder_num_hidden_layers": 1, "decoder_num_hidden_layers": 1, "max_position_embeddings": 14}
    config = MoonshineConfig(vocab_size=2000, hidden_size=64, intermediate_size=64, initializer_range=0.5, **layers)
    network = MoonshineForConditionalGeneration(config).eval()
    network.generation_config.do_sample = True
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(tokenizer_file))
    for part in (network, tokenizer, Wav2Vec2FeatureExtractor(do_normalize=False)):
        part.save_pretrained(folder)
    return network, tokenizer
