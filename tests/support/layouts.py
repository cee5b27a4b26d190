"""Small folders in the real layouts of MiniMax's set, CV3-Eval and LibriSpeech-PC, from the sample's clips."""

import shutil

import soundfile
import yaml

from tests.support.paths import ROOT, SAMPLE

TEXTS = {
    "en": "Please return the keys.",
    "de": "Gib die Schlüssel zurück.",
    "ja": "鍵を返して。",
    "yue": "還返條鎖匙。",
}


def _save(name, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, *soundfile.read(SAMPLE / name))


def _manifest_for_few_rows(name, folder, sets=()):
    """The shipped one, with only these sets, and without the number of rows that it requires."""
    document = yaml.safe_load((ROOT / "manifests" / f"{name}.yaml").read_bytes())
    if sets:
        document["sets"] = {each: document["sets"][each] for each in sets}
    for spec in document.get("sets", {"": document}).values():
        del spec["rows"]
    (folder / "paper.yaml").write_text(yaml.safe_dump(document, sort_keys=False))
    return folder / "paper.yaml"


def minimax(folder, languages=(("english", "en"), ("japanese", "ja"))):
    (folder / "text").mkdir(parents=True)
    for name, code in languages:
        (folder / "text" / f"{name}.txt").write_text(
            f"{name}_female|{TEXTS[code]}\n{name}_male|{TEXTS[code]}\n", "utf-8"
        )
        for speaker, prompt, clip in ((f"{name}_female", "lj", "plain"), (f"{name}_male", "john", "narrowband")):
            _save(f"prompts/{prompt}.wav", folder / "speaker" / name / speaker / f"{prompt}.mp3")
            _save(f"generated/{clip}.wav", folder / "outputs" / name / f"{speaker}_001.wav")
    return _manifest_for_few_rows("minimax", folder, [name for name, _ in languages])


def cv3(folder):
    for name, clip in (("hard_en", "narrowband"), ("de", "number")):
        prompt = f"data/zero_shot//{name}/waveform/prompt_audio_1.wav"
        _save("prompts/john.wav", folder / prompt)
        _save(f"generated/{clip}.wav", folder / "results" / name / "wavs" / "uttid_1.wav")
        for file, line in {
            "text": TEXTS[name[-2:]],
            "prompt_text": "My coat is wet.",
            "prompt_wav.scp": prompt,
        }.items():
            (folder / "data" / "zero_shot" / name / file).write_text(f"uttid_1 {line}\n", "utf-8")
    return _manifest_for_few_rows("cv3", folder, ["hard_en", "de"])


def librispeech_pc(folder):
    _save("prompts/john.wav", folder / "test-clean/12/345/12-345-0001.flac")
    _save("generated/number.wav", folder / "test-clean/12/346/12-346-0004.flac")
    (folder / "outputs").mkdir()
    shutil.copy(SAMPLE / "generated" / "narrowband.wav", folder / "outputs" / "12-346-0004.wav")
    line = f"12-345-0001\t3.2\tIt rained.\t12-346-0004\t5.1\t{TEXTS['en']}\r\n"
    (folder / "librispeech_pc_test_clean_cross_sentence.lst").write_bytes(line.encode())
    return _manifest_for_few_rows("librispeech-pc", folder)


LAYOUTS = {"minimax": minimax, "cv3": cv3, "librispeech-pc": librispeech_pc}
