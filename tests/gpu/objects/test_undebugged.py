import os
from pathlib import Path

import pytest

from tests.gpu.coverage import ROOT


@pytest.mark.skipif(os.environ.get("CUBIND_DEBUG") == "0", reason="this is that run")
def test_the_same_holds_with_asynchronous_launches_and_the_launch_shortcut(child):
    folder = Path(__file__).parent
    arguments = [str(folder), "-q", "--tb=short", f"--ignore={folder / 'test_docs.py'}"]
    # Without the start-up hook for children, which would import the bindings before pytest does.
    paths = [p for p in os.environ["PYTHONPATH"].split(os.pathsep) if Path(p).name != "startup"]
    code = f"import pytest, sys; sys.exit(pytest.main({arguments!r}))"
    child(code, cwd=ROOT, env={"PYTHONPATH": os.pathsep.join(paths)})
