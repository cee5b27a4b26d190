"""All that a released bundle is judged by, as plain values. A list here may only grow at its end."""

from harness.bundle.page import known_viewers
from harness.bundle.pins import all_pins
from harness.bundle.rules import tables
from harness.bundle.rules.text import TEXT_RULES
from harness.files import sha256_file, sha256_json

TEXTS = [
    "Mr. O’Neil’s well-known  “café” costs $3.50 — doesn't it?",
    "«¿Qué tal?» ¡Bien! L’été… STRASSE ß İ",
    "我們學習，漢語。ＡＢＣ 12个！",
    "鍵を、返して。안녕 하세요! สวัสดี ครับ",
    "مرحباً، بك؟ नमस्ते। Γειά σου· Привет, ёж <b>[x]</b>\ta\u00a0b",
]


def snapshot():
    entries = {"viewers": known_viewers(), "scripts": tables.SCRIPTS}
    for name, pin in all_pins().items():
        entries[f"pin {name}"] = [sha256_json([edition.revision, edition.files]) for edition in pin.editions]
    for name, setting in tables.SETTINGS.items():
        entries[f"setting {name}"] = setting.values
        for value in setting.values:
            entries[f"setting {name}={value}"] = sha256_json(
                [setting.only_for.get(value), setting.by_language.get(value)]
            )
    described = {
        "protocol": (tables.PROTOCOLS, {"licence", "origin"}),
        "metric": (tables.METRIC_RULES, {"note", "not_measured", "settings", "tolerance", "range"}),
        "role": (tables.ROLES, {"small", "small_as"}),
        "flag": (tables.FLAGS, {"meaning"}),
        "language": (tables.LANGUAGES, {"names"}),
        "list": (tables.KNOWN_LISTS, {"note", "protocols"}),
    }
    for kind, (table, free_to_change) in described.items():
        for name, entry in table.items():
            entries[f"{kind} {name}"] = sha256_json(entry.model_dump(exclude=free_to_change, exclude_defaults=True))
    for name, rule in TEXT_RULES.items():
        entries[f"text rule {name}"] = sha256_json(
            [rule(text, unit) for text in TEXTS for unit in ("word", "character")]
        )
    for name, script in tables.ALL_SCRIPTS.items():
        entries[f"script {name}"] = script
    for path in sorted(tables.TABLES.glob("*.txt")):
        if path.stem != "viewers":
            entries[f"code points {path.stem}"] = sha256_file(path)
    return entries
