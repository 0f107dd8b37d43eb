"""The `cubind` command."""

from __future__ import annotations

import sys


def main() -> None:
    try:
        from cubind.generator.cli import main as commands
    except ModuleNotFoundError as error:
        sys.exit(
            f'cubind: the generator needs {error.name}. Install it with: pip install ".[generator]"'
        )
    commands(prog_name="cubind")


if __name__ == "__main__":
    main()
