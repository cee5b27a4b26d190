import pytest

from harness.bundle.failure_kinds import KINDS, kind_of_failure
from harness.bundle.rows import RowInput
from tests.support.bundles import made_up, row

TEXT = "The harbour master counted twenty well-known boats before the storm arrived."
CHINESE = "孩子们在旧桥附近玩耍然后回家吃晚饭"


def kind(heard, text=TEXT, seconds=4.0, **fields):
    made = row(0, text, heard, **fields)
    audio = RowInput(**dict(made.inputs["audio"]) | {"seconds": seconds})
    bundle = made_up([made.model_copy(update={"inputs": made.inputs | {"audio": audio}})])
    flagged = bundle.rows[0].model_copy(update={"flags": made.flags})
    return kind_of_failure(flagged, bundle.provenance)


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        (TEXT, None),
        ("", "no speech"),
        ("Thank you.", "no speech"),
        ("The harbour", "cut short"),
        ("The harbour master counted twenty well-known both", "cut short"),
        ("The harbour master before the storm arrived.", "skipped words"),
        ("The harbour master storm arrived.", "skipped words"),
        (
            "The harbour master counted twenty well-known boats, aunt 20 well-known boats before the storm arrived.",
            "repeated words",
        ),
        ("counted twenty well-known boats before the storm arrived.", "skipped words"),
        (
            "The harbour master counted master counted twenty well-known boats before the storm arrived.",
            "repeated words",
        ),
        (TEXT + " the storm arrived" * 9, "runaway"),
        (f"{TEXT} And so we went on to another place.", "runaway"),
        (f"After many years of rain. {TEXT}", "leaked prompt"),
        ("The harbour master counted 20 well known boats before the storm arrived.", "spelling only"),
        ("The harder master counted 20 well-known boats before a storm arrived.", "other"),
        ("Harbour master counted twenty well-known boats before the storm arrived.", "other"),
    ],
)
def test_a_transcript_shows_its_kind(heard, expected):
    assert kind(heard) == expected
    assert expected is None or expected in KINDS


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        (CHINESE[:9], "cut short"),
        (CHINESE[:4] + CHINESE[8:], "skipped words"),
        (CHINESE[:8] + CHINESE[4:], "repeated words"),
    ],
)
def test_characters_are_judged_as_words_are(heard, expected):
    assert kind(heard, CHINESE, language="zh") == expected


def test_flags_and_durations_show_what_a_transcript_does_not():
    assert kind("Subtitles by the community", flags=("silent-audio",)) == "no speech"
    assert kind(TEXT, flags=("contains-prompt",)) == "leaked prompt"
    assert kind(TEXT, seconds=25.0) == "runaway"
    assert kind(TEXT, seconds=25.0, flags=("padded-audio",)) is None
    assert kind("The harbour master counted", flags=("cut-at-30s",)) == "other"
    assert kind(None, lost=True) is None
