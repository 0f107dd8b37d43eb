"""The `cubind` command."""

from __future__ import annotations

import sys


def main() -> None:
    if sys.argv[1:] == ["doctor"]:  # it has to work without the generator's dependencies
        from cubind.doctor import report

        print(*report(), sep="\n")
        return
    try:
        from cubind.generator.cli import main as commands
    except ModuleNotFoundError as error:
        sys.exit(
            f'cubind: the generator needs {error.name}. Install it with: pip install ".[generator]"'
        )
    commands(prog_name="cubind")


if __name__ == "__main__":
    main()
