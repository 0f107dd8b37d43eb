"""docs/tutorial.md works as written, from an installed wheel and outside the checkout."""

import re
import subprocess
import sys

from tests.package.test_installs import (
    ENVIRONMENT,
    PROJECT,
    ROOT,
    build,
    link_dependencies,
    pip_install,
)

BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path):
    site, commands, folder = (tmp_path / name for name in ("site", "commands", "my project"))
    pip_install(build(ROOT, tmp_path / "dist", "wheel"), site)
    requirements = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["generator"]]
    dependencies = link_dependencies(requirements, tmp_path / "dependencies")
    commands.mkdir()
    folder.mkdir()
    for name, script in (("python", ""), ("cubind", f'"{site}/bin/cubind"')):
        (commands / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" -S {script} "$@"\n')
        (commands / name).chmod(0o755)
    paths = {"PATH": f"{commands}:{ENVIRONMENT['PATH']}", "PYTHONPATH": f"{site}:{dependencies}"}

    printed, compared = "", 0
    for language, file, text in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
        if file:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text)
        elif language == "sh":
            done = subprocess.run(
                ["sh", "-ec", text], cwd=folder, env=ENVIRONMENT | paths, capture_output=True
            )
            printed = (done.stdout + done.stderr).decode()
            assert done.returncode == 0, printed
        else:
            assert text in printed
            compared += 1
    assert compared == 3
