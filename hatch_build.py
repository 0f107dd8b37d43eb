"""The build hook: check the checkout, and compile the call paths if there is a compiler."""

import os
import runpy
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Hook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        root = Path(self.root)
        for folder in ("generator", "generator/specs", "generator/templates"):
            if not (root / "src/cubind" / folder).is_dir():
                raise RuntimeError(
                    f"src/cubind/{folder} should be a link to a folder. "
                    "Clone again with: git clone -c core.symlinks=true"
                )
        pure = os.environ.get("CUBIND_PURE", "0") not in ("", "0")
        if self.target_name != "wheel" or pure or sysconfig.get_config_var("Py_GIL_DISABLED"):
            return
        builder = runpy.run_path(str(root / "src/cubind/_compiled/build.py"))
        self.scratch = TemporaryDirectory()
        out = root / "src/cubind/_compiled" if version == "editable" else Path(self.scratch.name)
        try:
            built = builder["build"](root / "generated/cubind", out)
        except builder["VerificationError"] as error:
            self.app.display_warning(f"Building without the compiled call path: {error}")
            return
        if version != "editable":
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")
            build_data["force_include"] |= {
                str(path): f"cubind/_compiled/{path.name}" for path in built
            }
