"""Manifests for reproducing LEMAS with one system, or on a part of its list. They are cut from the one that ships."""

from harness.bundle.manifest import parse_document
from harness.bundle.rules.tables import PROTOCOLS
from harness.errors import BadInput
from harness.files import SHIPPED
from harness.inputs.manifests import manifest_text, read_manifest

REPRODUCTION = "reproduction.yaml"
"""What to generate and score."""
PUBLISHED = "table-4.yaml"
"""The paper's numbers for the same systems, as claims about its own whole list."""


def reproduction_manifests(rows: int | None, system: str | None) -> dict[str, str]:
    """Their texts, by file name."""
    shipped = read_manifest(SHIPPED / "manifests" / "lemas.yaml")
    whole = shipped.manifest.rows or 0
    languages = len(PROTOCOLS["lemas/1"].languages)
    if rows is not None and (rows % languages or not 0 < rows <= whole):
        raise BadInput(
            f"--rows {rows}: give a multiple of {languages} up to {whole}, to have as many in each language."
        )
    paper = parse_document(shipped.text, shipped.path)
    if system is not None:
        if system not in paper["systems"]:
            raise BadInput(f"--system {system}: the paper's systems are {', '.join(paper['systems'])}.")
        paper["systems"] = {system: paper["systems"][system]}
        for key in ("exclude", "claims"):
            paper[key] = [entry for entry in paper[key] if entry["system"] == system]
    reproduction = paper | {"name": "LEMAS, generated again", "rows": rows or whole, "claims": []}
    published = paper | {"name": "LEMAS, Table 4"}
    return {REPRODUCTION: manifest_text(reproduction), PUBLISHED: manifest_text(published)}
