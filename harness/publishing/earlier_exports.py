"""The layouts of the exports that versions 0.1 and 0.2 wrote, which carry no checksum. These patterns never change."""

import csv
import io
import re

from harness.bundle.archive import Files
from harness.bundle.page import known_viewers
from harness.files import sha256_bytes
from harness.publishing.seals import STATUS_FILE

_REVISION_NOTES = (
    r"(?: It was scored by \S+; a run today takes \S+\.)?(?: Its scoring revision is \d+; today's is \d+\.)?"
    r"(?: The pin \S+ has since been corrected: it refused an equivalent config\.yaml\.)?"
)
_IDENTITY = rf"Fingerprint: \S+\.(?: As format 1 printed it: \S+\.)? Bundle: `?[0-9a-f]{{64}}`?\.{_REVISION_NOTES}"
_METHODS_PARAGRAPH = re.compile(
    rf"We measured .* (?:{_IDENTITY}|The fingerprint is \S+ and the bundle ID is [0-9a-f]{{64}}\.)"
)

_LATEX_START = r"% Needs \usepackage{booktabs}."
_LATEX_LINE = re.compile(
    "|".join(
        [
            r"\\(?:begin|end)\{table\*\}",
            r"\\centering\\small(?:\\setlength\{\\tabcolsep\}\{4pt\})?",
            r"\\caption\{(?:Continued\.|.*Status: .*\.)\}",
            r"\\begin\{tabular\}\{(?:p\{14em\})?[lr]+\}",
            r"\\end\{tabular\}(?:\\par\\medskip)?",
            r"\\(?:top|mid|bottom)rule",
            r"(?:\\cmidrule\(lr\)\{\d+-\d+\} ?)+",
            r"(?=.* & ).* \\\\",
            r"\{\\scriptsize\\raggedright .*\\par\}",
            r"\\par\\smallskip\{\\footnotesize .*\}",
            r"\\par\\smallskip\\scriptsize Fingerprint \\texttt\{.*\}\. Bundle \\texttt\{[0-9a-f]{16}\}\.",
            f"% {_IDENTITY}",
        ]
    )
)

_TOTALS_HEADER = re.compile(
    r"system,against,language,metric,value,low,high,scored,excluded,declared,value_with_excluded,status,fingerprint,"
    r"bundle(?:,set,deviation,copies,like_for_like,without_languages,list,scorer,coverage,counted_by(?:,[a-z0-9_]+)*)?"
)
_ROWS_HEADER = re.compile(
    r"system,id,language,text,transcript,(?:[a-z_]+,)+flags,status(?:,set,take,list,scorer,coverage,bundle)?"
)
_STATUSES = ("complete", "incomplete", "shard")

_PAGE_DATA = re.compile(rb'(<script id="(?:bundle|audio)" type="application/json">)[^<]*')
_PAGE_OF_0_1 = re.compile(rb"<!DOCTYPE html>\n(?:.*\n){5}<title>.*: speech-harness report</title>\n")


def is_earlier_text_export(data: bytes) -> bool:
    lines = [line for line in data.decode(errors="replace").splitlines() if line]
    if not lines:
        return False
    is_methods = all(_METHODS_PARAGRAPH.fullmatch(line) for line in lines)
    return is_methods or _is_markdown(lines) or _is_latex(lines) or _is_csv(lines)


def _is_markdown(lines: list[str]) -> bool:
    """Tables with their notes, and last the bundles' identities."""
    identities = [line for line in lines if re.fullmatch(_IDENTITY, line)]
    starts_with_a_table = lines[0].startswith(("| System |", "| At 0 |"))
    ends_with_identities = bool(identities) and lines[-len(identities) :] == identities
    has_headings = any(line.startswith("#") for line in lines)
    return starts_with_a_table and ends_with_identities and not has_headings


def _is_latex(lines: list[str]) -> bool:
    if lines[0] != _LATEX_START or lines[-1] != r"\end{table*}":
        return False
    return all(_LATEX_LINE.fullmatch(line) for line in lines[1:])


def _is_csv(lines: list[str]) -> bool:
    if not (_TOTALS_HEADER.fullmatch(lines[0]) or _ROWS_HEADER.fullmatch(lines[0])):
        return False
    try:
        header, *rows = csv.reader(io.StringIO("\n".join(lines)))
    except csv.Error:
        return False
    status = header.index("status")
    return bool(rows) and all(len(row) == len(header) and row[status].startswith(_STATUSES) for row in rows)


def is_earlier_page(data: bytes) -> bool:
    """Since 0.2, a page is one of our viewers around some data."""
    page = data.replace(b"\r\n", b"\n")
    if _PAGE_OF_0_1.match(page):
        return page.rstrip().endswith(b"</p>\n</body>\n</html>")
    return sha256_bytes(_PAGE_DATA.sub(rb"\1", page)) in known_viewers()


def is_earlier_seed_tts_folder(files: Files) -> bool:
    has_status = files.get(STATUS_FILE, b"").startswith(b"Status: ")
    return has_status and files.get("excluded.csv", b"").startswith(b"system,id,path,metric,reason,declared")
