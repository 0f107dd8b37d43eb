"""Check any generated package against its headers: `python -m tests.conformance --help`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from cubind.generator import pipeline
from tests.conformance.layout import COMPILERS
from tests.conformance.reports import ROOT, examine

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("libraries", nargs=-1)
@click.option("--specs", type=_FOLDER, default=pipeline.SPECS, help="The specs that were used.")
@click.option("--include", type=_FOLDER, multiple=True, help="The headers, if not the pinned ones.")
@click.option("--out", type=_FOLDER, default=ROOT / "generated/cubind", help="The generated code.")
@click.option("--cuda", "release", help="The release, if not the pinned one.")
def main(libraries, specs, include, out, release):
    """Check the layout and conformance of LIBRARIES, by default of all.

    Give it the options that `cubind generate` was given.
    """
    compilers, failed = list(filter(shutil.which, COMPILERS)), False
    for library in pipeline.chosen_folders(specs, libraries, pipeline.Builder(include, release)):
        with TemporaryDirectory() as folder:
            report = examine(library, Path(folder), include, out, release)
            problems = report.problems()
            problems += [f"{c}: {error}" for c in compilers for error in report.layout_errors(c)]
        layout = f"{report.facts} layout facts were put to {', '.join(compilers)}"
        click.echo("\n".join([*problems, f"{report.counts()}; {layout}"]))
        failed |= bool(problems)
    raise SystemExit(failed)


main()
