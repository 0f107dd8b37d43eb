"""Refuse to build from a checkout whose symbolic links became plain files."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LinkCheck(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        for folder in ("generator", "generator/specs", "generator/templates"):
            if not Path(self.root, "src/cubind", folder).is_dir():
                raise RuntimeError(
                    f"src/cubind/{folder} should be a link to a folder. "
                    "Clone again with: git clone -c core.symlinks=true"
                )
