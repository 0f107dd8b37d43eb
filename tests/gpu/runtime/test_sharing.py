"""Memory and events that are shared with another process, or come from another API."""

import os

import numpy as np
import pytest

from cubind import runtime as rt
from cubind.errors import ReleasedError
from tests.gpu.driver.support import PAGE, download, held, pattern, poison, upload, words
from tests.gpu.driver.test_virtual_memory import exported  # noqa: F401
from tests.gpu.runtime.support import BYTE, DEVICE, PINNED, append

DESCRIPTOR = rt.cudaMemHandleTypePosixFileDescriptor


def append_to_shared(memory_handle, event_handle):
    """This process has used no CUDA yet."""
    event = rt.cudaIpcOpenEventHandle(event_handle)
    memory = rt.cudaIpcOpenMemHandle(memory_handle, rt.cudaIpcMemLazyEnablePeerAccess)
    found = rt.cudaEventQuery(event), memory.nbytes
    append(memory, 7)
    rt.cudaIpcCloseMemHandle(memory)
    return found


def test_another_process_writes_memory_and_sees_a_pending_event(in_child, stream):
    flags = rt.cudaEventInterprocess | rt.cudaEventDisableTiming
    with (
        upload(np.full(PAGE // 4, 4, np.uint32)) as memory,
        rt.cudaEventCreateWithFlags(flags) as event,
    ):
        handles = rt.cudaIpcGetMemHandle(memory), rt.cudaIpcGetEventHandle(event)
        with held(stream):
            rt.cudaEventRecord(event, stream)
            assert in_child(append_to_shared, *handles, context=False) == (False, PAGE)
        assert words(memory, 8) == [47, 4]


def append_in_pool(descriptor, data):
    pool = rt.cudaMemPoolImportFromShareableHandle(descriptor, DESCRIPTOR)
    with rt.cudaMemPoolImportPointer(pool, data) as memory:
        append(memory, 7)


def test_another_process_writes_into_a_pool(in_child):
    pool = rt.cudaMemPoolCreate(
        {"allocType": PINNED, "location": DEVICE, "handleTypes": DESCRIPTOR}
    )
    descriptor = rt.cudaMemPoolExportToShareableHandle(pool, DESCRIPTOR)
    with rt.cudaMallocFromPoolAsync(8, pool) as memory:
        rt.cudaMemcpy(memory, np.uint32([4, 4]), 8)
        rt.cudaDeviceSynchronize()
        data = rt.cudaMemPoolExportPointer(memory)
        in_child(append_in_pool, descriptor, data, pass_fds=[descriptor])
        assert words(memory) == [47, 4]
    os.close(descriptor)


def test_external_memory_is_a_buffer_and_a_mipmap(exported):  # noqa: F811
    mapping, theirs = exported
    rt.cudaMemset(mapping, 7, PAGE)
    rt.cudaMemcpy(mapping + PAGE // 2, pattern(4096), 4096)
    opaque = {"type": rt.cudaExternalMemoryHandleTypeOpaqueFd, "handle": {"fd": theirs.handle.fd}}
    external, row = rt.cudaImportExternalMemory({**opaque, "size": PAGE}), poison(32)
    shape = {"formatDesc": BYTE, "extent": (64, 32, 0), "numLevels": 2}
    with (
        rt.cudaExternalMemoryGetMappedBuffer(external, {"offset": PAGE // 2, "size": 4096}) as part,
        rt.cudaExternalMemoryGetMappedMipmappedArray(external, shape) as mipmap,
    ):
        assert download(part).tobytes() == pattern(4096).tobytes()
        rt.cudaMemcpy2DFromArray(row, 32, rt.cudaGetMipmappedArrayLevel(mipmap, 1), 0, 0, 32, 1)
        assert set(row) == {7}
    rt.cudaDestroyExternalMemory(external)
    with pytest.raises(ReleasedError):
        rt.cudaDestroyExternalMemory(external)
