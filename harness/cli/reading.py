"""The commands that say what a bundle's numbers mean."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from harness.cli import options as o
from harness.errors import INCOMPLETE_EXIT_CODE, CheckFailed

commands = Typer()

OneSet = Annotated[str | None, Option("--set", metavar="NAME", help="Only this set.")]
OneLanguage = Annotated[str | None, Option("--language", metavar="en", help="One language, not the average of all.")]
SomeSystems = Annotated[list[str] | None, Option("--system", metavar="NAME", help="Only this system; repeatable.")]


@commands.command(epilog="Example: speech-harness claims results.zip --claim 'ours en wer=1.83'")
def claims(
    manifest: Annotated[
        str, Argument(metavar="BUNDLE|MANIFEST", help="A bundle; or the manifest or file that has the claims.")
    ],
    bundle: Annotated[
        Path | None, Argument(metavar="[BUNDLE]", help="After a manifest: the bundle to check its claims against.")
    ] = None,
    claim: Annotated[
        list[str] | None,
        Option("--claim", metavar="'SYSTEM [SET] METRIC=VALUE'", help="Is this number in the bundle? Repeatable."),
    ] = None,
    data: o.Data = None,
    table: Annotated[bool, Option("--table", help="Set the bundle's numbers into the paper's own table.")] = False,
    as_json: o.Json = False,
    verbose: o.Verbose = False,
) -> None:
    """Check a paper's numbers against a bundle."""
    from harness.cli.claims_views import show_claims
    from harness.workflows import analysing

    report = analysing.claims(manifest, bundle, claim=claim or (), data=data)
    show_claims(report, as_json, verbose, table)
    exit_codes = {"passed": 0, "failed": CheckFailed.exit_code, "nothing checked": INCOMPLETE_EXIT_CODE}
    raise Exit(exit_codes[report.outcome])


@commands.command(epilog="Example: speech-harness compare results:baseline results:ours")
def compare(
    a: Annotated[str, Argument(metavar="A", help="The first system, as BUNDLE or BUNDLE:SYSTEM.")],
    b: Annotated[str, Argument(metavar="B", help="The second system, in the same way.")],
    margins: Annotated[
        str | None,
        Option(
            "--fail-if-worse",
            metavar="wer=0.2,sim=0.005",
            help="Exit 1 if B is worse by more than this, or its list, scorer or rows differ.",
        ),
    ] = None,
    as_json: o.Json = False,
    verbose: o.Verbose = False,
) -> None:
    """Say which of two systems is better, beyond chance."""
    from harness.cli.analysis_views import show_comparison
    from harness.workflows import analysing

    comparison = analysing.compare(a, b, fail_if_worse=margins)
    show_comparison(comparison, as_json, verbose)
    raise Exit(0 if comparison.passed else CheckFailed.exit_code)


@commands.command(epilog="Example: speech-harness rank results --metric sim")
def rank(
    bundles: Annotated[list[Path], Argument(metavar="BUNDLE", help="One or more bundles, as folders or zips.")],
    metric: Annotated[
        str | None, Option("--metric", metavar="NAME", help="The metric that gives the order.  [default: the first]")
    ] = None,
    set_name: OneSet = None,
    language: OneLanguage = None,
    keys: Annotated[
        list[Path] | None, Option("--key", metavar="NAME.pub", help="Show which bundles this key signed; repeatable.")
    ] = None,
    out: Annotated[Path | None, Option("--out", metavar="PAGE.html", help="Also write a leaderboard.")] = None,
    force: o.Force = False,
    as_json: o.Json = False,
) -> None:
    """Order systems, and mark those that tie with the best."""
    from harness.cli.bars import Bars
    from harness.cli.ranking_views import show_ranking
    from harness.workflows import ranking

    found = ranking.rank(
        bundles, out, metric=metric, set=set_name, language=language, keys=keys or (), force=force, progress=Bars()
    )
    show_ranking(found, out, bool(keys), as_json)
    raise Exit(0 if any(board.ranked for board in found.boards) else INCOMPLETE_EXIT_CODE)


@commands.command(epilog="Example: speech-harness breakdown results --by failure")
def breakdown(
    bundle: o.Bundle,
    by: Annotated[
        str, Option("--by", metavar="WHAT", help="length, speaker, language, failure, or a column of the list.")
    ] = "length",
    metrics: Annotated[
        str | None, Option("--metrics", "--metric", metavar="wer,sim", help="Only these metrics.")
    ] = None,
    systems: SomeSystems = None,
    set_name: OneSet = None,
    language: OneLanguage = None,
    as_json: o.Json = False,
    verbose: o.Verbose = False,
) -> None:
    """Show where a system fails, and how."""
    from harness.cli.ranking_views import show_breakdown
    from harness.workflows import ranking

    found = ranking.breakdown(bundle, by, metrics=metrics, systems=systems or (), set=set_name, language=language)
    show_breakdown(found, as_json, verbose)


@commands.command(epilog="Example: speech-harness explain results --claim 1.83")
def explain(
    bundle: o.Bundle,
    claim: Annotated[float | None, Option("--claim", metavar="WER", help="A published WER, in percent.")] = None,
    systems: SomeSystems = None,
    language: OneLanguage = None,
    as_json: o.Json = False,
    verbose: o.Verbose = False,
) -> None:
    """Show WER as other tools would compute it, and its causes."""
    from harness.cli.analysis_views import show_explanation
    from harness.workflows import analysing

    show_explanation(analysing.explain(bundle, claim, language, systems=systems or ()), as_json, verbose)


@commands.command(epilog="Example: speech-harness export results --format latex")
def export(
    bundles: Annotated[list[Path], Argument(metavar="BUNDLE", help="Several go into one table.")],
    form: Annotated[
        str,
        Option(
            "--format", metavar="FORMAT", help="zip, markdown, latex, csv, rows-csv, methods, bibtex, html or seed-tts."
        ),
    ],
    out: Annotated[Path | None, Option("--out", metavar="PATH", help="Else stdout, or beside the bundle.")] = None,
    digits: Annotated[str | None, Option("--digits", metavar="N|wer=2,sim=3", help="Decimals in a table.")] = None,
    against: Annotated[
        str | None, Option("--against", metavar="SYSTEM", help="Mark significant differences from this system.")
    ] = None,
    with_published: Annotated[bool, Option("--with-published", help="Add other projects' figures, as quoted.")] = False,
    quote: Annotated[
        list[str] | None, Option("--quote", metavar="SYSTEM", help="Quote only these; repeatable.")
    ] = None,
    data: o.Data = None,
    system: o.Found = None,
    force: o.Force = False,
    as_json: o.Json = False,
) -> None:
    """Write a bundle as one zip, a table or a page."""
    from harness.cli.bars import Bars
    from harness.cli.terminal import say_json, say_outcome
    from harness.workflows import exporting

    result = exporting.export(
        bundles,
        form,
        out,
        data=data,
        systems=system or (),
        digits=digits,
        against=against,
        with_published=with_published,
        quote=quote or (),
        force=force,
        progress=Bars(),
    )
    if isinstance(result, Path):
        say_outcome(as_json, {"path": result}, f"Wrote {result}.")
    elif as_json:
        say_json({"text": result})
    else:
        print(result, end="")
