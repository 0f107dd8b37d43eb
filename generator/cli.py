"""The generator's commands."""

from __future__ import annotations

from pathlib import Path

import click

from cubind.generator import pipeline
from cubind.generator.problems import GenerationError, Problem
from cubind.generator.render import render

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group()
def main() -> None:
    """Generate Python bindings from C headers and YAML specs."""


@main.command()
@click.argument("libraries", nargs=-1)
@click.option(
    "--specs", type=_FOLDER, default=pipeline.SPECS, help="Specs to use instead of cubind's own."
)
@click.option(
    "--include", type=_FOLDER, multiple=True, help="Installed headers, instead of the pinned ones."
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="generated/cubind",
    show_default=True,
    help="The folder to put each library's package in.",
)
@click.option("--check", is_flag=True, help="Write nothing, and fail if the output is not fresh.")
def generate(
    libraries: tuple[str, ...], specs: Path, include: tuple[Path, ...], out: Path, check: bool
) -> None:
    """Generate the bindings of LIBRARIES, by default of all."""
    prefix = "cubind." if out.name == "cubind" else ""
    builder = pipeline.Builder(include)
    packages, failures = {}, []
    try:
        for folder in pipeline.spec_folders(specs, libraries):
            try:
                api = builder.resolve(folder).api
            except GenerationError as error:
                failures += [problem for problem in error.problems if problem not in failures]
            else:
                packages[out / api.name] = render(api, prefix + api.name)
        stale = {
            folder: pipeline.differences(folder, package) for folder, package in packages.items()
        }
        if check:
            failures += [
                f"{path}: not fresh; run `make regenerate`"
                for paths in stale.values()
                for path in paths
            ]
        elif not failures:
            for folder in filter(stale.get, stale):
                pipeline.write(folder, packages[folder])
    except (GenerationError, Problem, OSError) as error:
        failures.append(str(error))
    if failures:
        click.echo("\n".join(failures), err=True)
        raise click.ClickException(f"{len(failures)} problem(s); {out} was left as it was")
    for folder, paths in stale.items():
        click.echo(f"{folder}: {len(paths)} of {len(packages[folder])} files changed")


@main.command()
def doctor() -> None:
    """Show the libraries and the devices that the bindings can find."""
    from cubind.doctor import report

    click.echo("\n".join(report()))
