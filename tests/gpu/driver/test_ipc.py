"""Each test has a second process append a digit to a number in the first one's memory."""

import os

import numpy as np
import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.driver.support import (
    FILE_DESCRIPTOR,
    PAGE,
    allocation_properties,
    append_kernel,
    held,
    launch,
    mapped,
    pool_properties,
    upload,
    words,
)


def append_seven(pointer):
    launch(append_kernel(), pointer, np.uint32(7))
    cu.cuCtxSynchronize()


def open_memory(handle):
    memory = cu.cuIpcOpenMemHandle(handle, cu.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)
    nbytes = memory.nbytes
    append_seven(memory)
    cu.cuIpcCloseMemHandle(memory)
    with pytest.raises(ReleasedError):
        append_seven(memory)
    return bytes(handle), nbytes


def test_memory_is_shared_through_all_64_bytes_of_its_handle(in_child):
    with upload(np.full(PAGE // 4, 4, np.uint32)) as memory:
        handle = cu.cuIpcGetMemHandle(memory, out=cu.CUipcMemHandle(b"\xff" * 64))
        assert len(bytes(handle)) == 64
        assert in_child(open_memory, handle) == (bytes(handle), PAGE)
        assert words(memory, 8) == [47, 4]


def query_event(data):
    with cu.cuIpcOpenEventHandle(cu.CUipcEventHandle(data)) as event:
        return cu.cuEventQuery(event)


def test_another_process_sees_whether_an_event_has_happened(in_child, stream):
    with cu.cuEventCreate(cu.CU_EVENT_INTERPROCESS | cu.CU_EVENT_DISABLE_TIMING) as event:
        data = bytes(cu.cuIpcGetEventHandle(event))
        with held(stream):
            cu.cuEventRecord(event, stream)
            assert in_child(query_event, data) is False
        cu.cuEventSynchronize(event)
        assert in_child(query_event, data) is True


def import_allocation(descriptor):
    with (
        cu.cuMemImportFromShareableHandle(descriptor, FILE_DESCRIPTOR) as memory,
        mapped(memory) as pointer,
    ):
        append_seven(pointer)


def test_an_allocation_is_shared_through_a_file_descriptor(in_child):
    with cu.cuMemCreate(PAGE, allocation_properties(FILE_DESCRIPTOR)) as memory:
        descriptor = cu.cuMemExportToShareableHandle(memory, FILE_DESCRIPTOR)
        assert type(descriptor) is int
        with mapped(memory) as pointer:
            cu.cuMemsetD32(pointer, 4, 2)
            cu.cuCtxSynchronize()
            in_child(import_allocation, descriptor, pass_fds=[descriptor])
            assert words(pointer, 8) == [47, 4]
        os.close(descriptor)


def import_pool(descriptor, data):
    with cu.cuMemPoolImportFromShareableHandle(descriptor, FILE_DESCRIPTOR) as pool:
        memory = cu.cuMemPoolImportPointer(pool, data)
        nbytes = memory.nbytes
        append_seven(memory)
        cu.cuMemFreeAsync(memory)
        cu.cuCtxSynchronize()
    return nbytes


def test_a_pool_and_one_of_its_pointers_are_shared(in_child):
    with (
        cu.cuMemPoolCreate(pool_properties(handleTypes=FILE_DESCRIPTOR)) as pool,
        cu.cuMemAllocFromPoolAsync(4096, pool) as memory,
    ):
        descriptor = cu.cuMemPoolExportToShareableHandle(pool, FILE_DESCRIPTOR)
        cu.cuMemsetD32(memory, 4, 2)
        cu.cuCtxSynchronize()
        data = cu.cuMemPoolExportPointer(memory)
        assert in_child(import_pool, descriptor, data, pass_fds=[descriptor]) == 4096
        assert words(memory, 8) == [47, 4]
        os.close(descriptor)
