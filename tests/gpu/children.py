"""Run code in a fresh process: for IPC, for true asynchrony, and for what may lose the context."""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent

_GIVE_UP_SECONDS = 300

_CALL = """
    import pickle, sys
    from pathlib import Path

    exchange = Path(sys.argv[1])
    if sys.argv[2] == "context":
        from cubind import driver as cu

        cu.cuInit()
        cu.cuCtxSetCurrent(cu.cuDevicePrimaryCtxRetain(cu.cuDeviceGet(0)))
    function, arguments = pickle.loads(exchange.read_bytes())
    exchange.write_bytes(pickle.dumps(function(*arguments)))
"""


def run_script(script, *argv, debug=None, env=None, check=True, **options):
    """Run source text or a `Path`, and return the `CompletedProcess`, with its output as text.

    It has this process's CUBIND_DEBUG, unless `debug` says otherwise.
    `options` go to `subprocess.run`.
    """
    program = [script] if isinstance(script, Path) else ["-c", dedent(script)]
    guards = {} if debug is None else {"CUBIND_DEBUG": str(int(debug))}
    finished = subprocess.run(
        [sys.executable, "-X", "faulthandler", *program, *map(str, argv)],
        env={**os.environ, **guards, **(env or {})},
        capture_output=True,
        text=True,
        **{"timeout": _GIVE_UP_SECONDS, **options},
    )
    if check and finished.returncode:
        raise AssertionError(
            f"the child exited with {finished.returncode}:\n{finished.stdout}{finished.stderr}"
        )
    return finished


def call(function, *arguments, context=True, **options):
    """Call a module-level function and return its result. Both directions go through pickle.

    With `context`, it starts in the primary context. `options` are those of `run_script`.
    """
    with TemporaryDirectory() as folder:
        exchange = Path(folder, "exchange")
        exchange.write_bytes(pickle.dumps((function, arguments)))
        run_script(_CALL, exchange, "context" if context else "bare", **options)
        return pickle.loads(exchange.read_bytes())
