"""The driver's log, the settings of core dumps, and checkpoints of a process."""

import os

import pytest

from cubind import driver as cu
from tests.gpu import children
from tests.gpu.driver.support import append_kernel, appended, download, pattern, upload


def provoke():
    with pytest.raises(cu.InvalidDeviceError):
        cu.cuDeviceGet(4096)


def test_the_log_is_read_from_a_position_into_memory_or_a_file(tmp_path):
    start = cu.cuLogsCurrent()
    assert cu.cuLogsDumpToMemory(start) == (start, "")
    provoke()
    end, text = cu.cuLogsDumpToMemory(start)
    assert "cuDeviceGet" in text
    assert end == cu.cuLogsCurrent() != start
    assert cu.cuLogsDumpToMemory().buffer.endswith(text)
    assert cu.cuLogsDumpToFile(start, tmp_path / "log") == end
    assert (tmp_path / "log").read_text() == text


def test_a_log_callback_hears_errors_until_it_is_unregistered():
    heard = []
    registration = cu.cuLogsRegisterCallback(lambda *arguments: heard.append(arguments))
    provoke()
    cu.cuLogsUnregisterCallback(registration)
    count = len(heard)
    provoke()
    assert len(heard) == count
    assert any(level is cu.CU_LOG_LEVEL_ERROR and "cuDeviceGet" in text for level, text in heard)


def test_profiler_control_needs_a_context_and_leaves_work_alone():
    cu.cuProfilerStart()
    assert appended(append_kernel()) == 47
    cu.cuProfilerStop()
    cu.cuCtxSetCurrent(None)
    with pytest.raises(cu.InvalidContextError):
        cu.cuProfilerStart()


def set_and_get(settings):
    back = []
    for scope in ("", "Global"):
        for name, value in settings.items():
            getattr(cu, f"cuCoredumpSetAttribute{scope}")(name, value)
        back.append(
            {name: getattr(cu, f"cuCoredumpGetAttribute{scope}")(name) for name in settings}
        )
    return back


def test_core_dump_settings_come_back_with_their_types(in_child, tmp_path):
    settings = {
        cu.CU_COREDUMP_FILE: str(tmp_path / "core"),
        cu.CU_COREDUMP_GENERATION_FLAGS: cu.CU_COREDUMP_SKIP_ABORT
        | cu.CU_COREDUMP_SKIP_LOCAL_MEMORY,
        cu.CU_COREDUMP_TRIGGER_HOST: False,
    }
    for back in in_child(set_and_get, settings):
        assert back == settings
        assert list(map(type, back.values())) == list(map(type, settings.values()))


def checkpoint_and_restore(pid):
    cu.cuInit()
    threads = os.listdir(f"/proc/{pid}/task")
    assert str(cu.cuCheckpointProcessGetRestoreThreadId(pid)) in threads
    states = [cu.cuCheckpointProcessGetState(pid).name]
    for step, arguments in (
        (cu.cuCheckpointProcessLock, {"timeoutMs": 20000}),
        (cu.cuCheckpointProcessCheckpoint, None),
        (cu.cuCheckpointProcessRestore, None),
        (cu.cuCheckpointProcessUnlock, None),
    ):
        step(pid, arguments)
        states.append(cu.cuCheckpointProcessGetState(pid).name)
    return [state.removeprefix("CU_PROCESS_STATE_") for state in states]


def be_checkpointed():
    memory = upload(pattern(4096))
    states = children.call(checkpoint_and_restore, os.getpid(), context=False)
    return states, download(memory)


def test_memory_survives_a_checkpoint(in_child):
    states, data = in_child(be_checkpointed)
    assert states == ["RUNNING", "LOCKED", "CHECKPOINTED", "LOCKED", "RUNNING"]
    assert (data == pattern(4096)).all()
