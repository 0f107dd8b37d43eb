"""The generator's commands."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from cubind.generator import compare, editors, facts, output, pipeline
from cubind.generator.explain import explain as explanation
from cubind.generator.pin import pin as pinned_files
from cubind.generator.problems import GenerationError, Problem, Unreviewed, shown
from cubind.generator.releases import ASKED, Release
from cubind.generator.toolkit import Toolkit

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_NEW_FOLDER = click.Path(file_okay=False, path_type=Path)


def _checked_release(context: Any, parameter: Any, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(ASKED, text):
        raise click.BadParameter(f"{text!r} is not a release, such as 13.0 or 13.0.2")
    return text


_specs = click.option(
    "--specs", type=_FOLDER, default=pipeline.SPECS, help="Specs to use instead of cubind's own."
)
_include = click.option(
    "--include", type=_FOLDER, multiple=True, help="Installed headers, instead of the pinned ones."
)
_release = click.option(
    "--cuda",
    "release",
    metavar="RELEASE",
    callback=_checked_release,
    help="Another release than the pinned one. With --include, the release that is installed.",
)


@contextmanager
def _reporting(outcome: str = "") -> Iterator[None]:
    """Turn what is wrong with the input into a message and a failing status."""
    try:
        yield
    except (GenerationError, Problem, OSError) as error:
        found = error.found if isinstance(error, GenerationError) else [error]
        click.echo(error, err=True)
        summary = f"{len(found)} problem(s){outcome}"
        if any(isinstance(problem, Unreviewed) and problem.pastes for problem in found):
            summary += (
                ". Suggestions are guesses: check each against the manual before you paste it. "
                "--skip-unreviewed generates the rest."
            )
        raise click.ClickException(summary) from None


@click.group()
@click.pass_context
def main(context: click.Context) -> None:
    """Generate Python bindings from C headers and YAML specs."""
    # Nearly all that is built is kept, and scanning it again and again is not linear.
    if gc.isenabled():
        gc.disable()
        context.call_on_close(gc.enable)


@main.command()
@click.argument("libraries", nargs=-1)
@_specs
@_include
@_release
@click.option(
    "--out",
    type=_NEW_FOLDER,
    default="generated/cubind",
    show_default=True,
    help="The folder to put each library's package in.",
)
@click.option("--skip-unreviewed", is_flag=True, help="Leave out what the specs do not cover.")
@click.option("--check", is_flag=True, help="Write nothing, and fail if the output is not fresh.")
def generate(
    libraries: tuple[str, ...],
    specs: Path,
    include: tuple[Path, ...],
    release: str | None,
    out: Path,
    skip_unreviewed: bool,
    check: bool,
) -> None:
    """Generate the bindings of LIBRARIES, by default of all that the release's specs serve."""
    prefix = "cubind." if out.resolve().name == "cubind" else ""
    builder = pipeline.Builder(include, release, skip_unreviewed)
    with _reporting(f"; {out} was left as it was"):
        resolved = builder.resolve_all(pipeline.chosen_folders(specs, libraries, builder))
        packages = {out / each.api.name: pipeline.package_of(each, prefix) for each in resolved}
        for each in resolved:
            if each.values.spec.library.facts:
                packages[out / facts.PACKAGE] = pipeline.facts_package(each)
        ledgers = {p: text for _, values in resolved for p, text in builder.new_ledger(values)}
        stale = {f: output.differences(f, package) for f, package in packages.items()}
        outdated = [
            *(str(path) for paths in stale.values() for path in paths),
            *map(shown, ledgers),
        ]
        if check and outdated:
            raise GenerationError(output.not_fresh(path) for path in outdated)
        for path, text in ledgers.items():
            path.write_bytes(text.encode())
        for folder, package in packages.items():
            output.write(folder, package)
    for folder, paths in stale.items():
        files = packages[folder].keys() | {path.name for path in paths}  # with the deleted ones
        click.echo(f"{folder}: {len(paths)} of {len(files)} files changed")
    if release and not check:
        listings = filter(output.is_generated, out.glob("*/listing.txt"))
        others = {path.parent.name for path in listings} - {folder.name for folder in stale}
        if others:
            click.echo(f"Not generated for {release}: {', '.join(sorted(others))}", err=True)
    if names := sorted({p.name for problems in builder.unreviewed.values() for p in problems}):
        click.echo(f"Not reviewed, and left out: {', '.join(names)}", err=True)


@main.command()
@click.argument("base", default="main")
@click.argument("libraries", nargs=-1)
@_specs
@_include
@_release
@click.option(
    "--links", "url", default="", metavar="URL", help="What links to spec files start with."
)
def diff(
    base: str,
    libraries: tuple[str, ...],
    specs: Path,
    include: tuple[Path, ...],
    release: str | None,
    url: str,
) -> None:
    """Print as Markdown what has changed since BASE.

    BASE is a git revision, a folder of specs, or a release such as 13.0.
    """
    with _reporting():
        click.echo(compare.compare(specs, base, libraries, include, release, url).encode())


@main.command()
@click.argument("name")
@click.argument("libraries", nargs=-1)
@_specs
@_include
@_release
def explain(
    name: str,
    libraries: tuple[str, ...],
    specs: Path,
    include: tuple[Path, ...],
    release: str | None,
) -> None:
    """Show a function or a type: its C, its spec entry, its meaning and its Python."""
    builder = pipeline.Builder(include, release, skip_unreviewed=True)
    with _reporting():
        click.echo(explanation(name, pipeline.chosen_folders(specs, libraries, builder), builder))


@main.command()
@click.argument("release", callback=_checked_release)
@_specs
def pin(release: str, specs: Path) -> None:
    """Make RELEASE the pinned one, and record what it brought and dropped."""
    with _reporting():
        files = pinned_files(specs, release)
        for path, text in files.items():
            path.write_bytes(text.encode())
    click.echo("\n".join(f"{shown(path)}: updated" for path in files) or "Already pinned.")


@main.command()
@_specs
@click.option("--newer", is_flag=True, help="List the published ones after the pinned one instead.")
def releases(specs: Path, newer: bool) -> None:
    """List the releases that the specs serve."""
    with _reporting():
        toolkit = Toolkit(specs)
        listed = toolkit.releases
        if newer:
            published = {Release(version.major, version.minor) for version in toolkit.published()}
            listed = sorted(release for release in published if release > toolkit.pinned)
    for release in listed:
        click.echo(str(release))


@main.command()
@click.argument("folder", type=_NEW_FOLDER, default=".")
def schema(folder: Path) -> None:
    """Write the JSON Schemas of spec files into FOLDER, for editors."""
    with _reporting():
        editors.write_schemas(folder)


@main.command()
def doctor() -> None:
    """Show the libraries and the devices that the bindings can find."""
    from cubind.doctor import report

    click.echo("\n".join(report()))
