"""The papers behind a bundle's protocol and models."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import yaml

from harness.bundle.pins import ModelRecord, all_pins
from harness.bundle.provenance import Provenance
from harness.bundle.rules.tables import without_revision
from harness.records import Record


class Reference(Record):
    key: str
    of: list[str]
    author: str | None = None  # As BibTeX writes it.
    title: str
    year: int
    arxiv: str

    @property
    def in_text(self) -> str:
        if self.author is None:
            return f"arXiv:{self.arxiv}"
        surnames = [name.partition(",")[0] for name in self.author.split(" and ")]
        authors = " and ".join(surnames).replace("and others", "et al.")
        return f"{authors}, {self.year}, arXiv:{self.arxiv}"

    @property
    def bibtex(self) -> str:
        fields = {"author": self.author, "title": f"{{{self.title}}}", "year": self.year}
        fields["journal"] = f"arXiv preprint arXiv:{self.arxiv}"
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@article{{{self.key},\n{lines}}}\n"


@cache
def _references() -> dict[str, Reference]:
    """By the protocol or the architecture that each describes."""
    entries = yaml.safe_load(Path(__file__).with_name("references.yaml").read_text("utf-8"))
    references = [Reference(key=key, **fields) for key, fields in entries.items()]
    return {subject: reference for reference in references for subject in reference.of}


def reference_of_protocol(protocol: str) -> Reference | None:
    return _references().get(without_revision(protocol))


def reference_of_model(model: ModelRecord) -> Reference | None:
    pin = all_pins().get(model.name)
    return _references().get(pin.architecture) if pin else None


def bibtex(provenances: Iterable[Provenance]) -> str:
    cited = []
    for provenance in provenances:
        cited.append(reference_of_protocol(provenance.protocol))
        cited += [reference_of_model(model) for model in provenance.models.values()]
    return "\n".join(dict.fromkeys(reference.bibtex for reference in cited if reference))
