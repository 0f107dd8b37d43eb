"""The build hook: check the checkout, and compile it if there is a C compiler."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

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
        # In isolation, the build's tools are on PYTHONPATH.
        path = os.pathsep.join(filter(None, [str(root / "src"), os.getenv("PYTHONPATH")]))
        environment = os.environ | {"PYTHONPATH": path, "CUBIND_PURE": "1"}
        command = [sys.executable, "-m", "cubind._compiled.build"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode:
            reason = done.stderr.strip().rpartition("\n")[2]
            self.app.display_warning(f"Building the plain wheel, since compiling failed: {reason}")
        elif version != "editable":
            build_data.update(pure_python=False, infer_tag=True)
            built = Path(done.stdout.splitlines()[-1])
            build_data["force_include"][str(built)] = f"cubind/_compiled/{built.name}"
