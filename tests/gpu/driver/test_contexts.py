import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.driver.support import (
    append_kernel,
    appended,
    attribute,
    current,
    download,
    held,
    pattern,
    upload,
)


@pytest.fixture
def fresh(device):
    with cu.cuCtxCreate(None, 0, device) as created:
        yield created


def test_contexts_form_a_stack(device, primary):
    created = cu.cuCtxCreate(cu.CUctxCreateParams(), 0, device)
    assert cu.cuCtxGetCurrent() == created != primary
    assert appended(append_kernel()) == 47
    cu.cuCtxPushCurrent(primary)
    assert [cu.cuCtxPopCurrent(), cu.cuCtxPopCurrent()] == [primary, created]
    assert cu.cuCtxGetCurrent() == primary
    cu.cuCtxDestroy(created)
    with pytest.raises(ReleasedError):
        cu.cuCtxPushCurrent(created)


def test_none_stands_for_the_current_context(device, primary, fresh):
    assert cu.cuCtxGetId(None) == cu.cuCtxGetId(fresh) != cu.cuCtxGetId(primary)
    assert cu.cuCtxGetApiVersion(None) == cu.cuCtxGetApiVersion(fresh) >= 3020
    assert (
        cu.cuCtxGetDevice() == cu.cuCtxGetDevice_v2(None) == cu.cuCtxGetDevice_v2(fresh) == device
    )


def test_settings_of_a_context_come_back(fresh):
    cu.cuCtxSetFlags(cu.CU_CTX_SCHED_BLOCKING_SYNC)
    assert cu.cuCtxGetFlags() & cu.CU_CTX_SCHED_MASK == cu.CU_CTX_SCHED_BLOCKING_SYNC
    cu.cuCtxSetLimit(cu.CU_LIMIT_MALLOC_HEAP_SIZE, 32 << 20)
    assert cu.cuCtxGetLimit(cu.CU_LIMIT_MALLOC_HEAP_SIZE) == 32 << 20
    cu.cuCtxSetCacheConfig(cu.CU_FUNC_CACHE_PREFER_L1)
    assert cu.cuCtxGetCacheConfig() is cu.CU_FUNC_CACHE_PREFER_L1


def test_shared_memory_banks_have_a_fixed_size(fresh):
    cu.cuCtxSetSharedMemConfig(cu.CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE)
    assert cu.cuCtxGetSharedMemConfig() is cu.CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE


def test_resetting_the_l2_cache_keeps_the_data():
    memory = upload(pattern(4096))
    cu.cuCtxResetPersistingL2Cache()
    assert (download(memory) == pattern(4096)).all()


def test_an_attached_context_survives_one_detach(fresh):
    attached = cu.cuCtxAttach()
    assert attached == fresh
    cu.cuCtxDetach(attached)
    assert appended(append_kernel()) == 47


def test_a_context_is_limited_to_some_multiprocessors_only_where_that_is_supported(device):
    kind = cu.CU_EXEC_AFFINITY_TYPE_SM_COUNT
    limited = cu.CUctxCreateParams(execAffinityParams=[{"param": {"smCount": {"val": 8}}}])
    if cu.cuDeviceGetExecAffinitySupport(kind, device):
        with cu.cuCtxCreate(limited, 0, device):
            count = cu.cuCtxGetExecAffinity(kind).param.smCount.val
            assert 8 <= count < attribute("MULTIPROCESSOR_COUNT")
    else:
        with pytest.raises(cu.UnsupportedExecAffinityError):
            cu.cuCtxCreate(limited, 0, device)
        assert cu.cuCtxGetExecAffinity(kind).param.smCount.val == attribute("MULTIPROCESSOR_COUNT")


def test_a_context_waits_for_an_event_that_records_another(primary, stream, fresh):
    other_stream, after = cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING), cu.cuEventCreate()
    with current(primary):
        everything = cu.cuEventCreate()
    with held(stream):
        cu.cuCtxRecordEvent(primary, everything)
        cu.cuCtxWaitEvent(fresh, everything)
        cu.cuEventRecord(after, other_stream)
        assert not cu.cuEventQuery(everything)
        assert not cu.cuEventQuery(after)
    cu.cuCtxSynchronize_v2(fresh)
    assert cu.cuEventQuery(everything)
    assert cu.cuEventQuery(after)


def live_through_the_primary_context():
    with pytest.raises(cu.NotInitializedError, match="cuInit"):
        cu.cuDeviceGetCount()
    cu.cuInit()
    cu.cuDevicePrimaryCtxSetFlags(0, cu.CU_CTX_SCHED_YIELD)
    states = [cu.cuDevicePrimaryCtxGetState(0)]
    for end in (cu.cuDevicePrimaryCtxRelease, cu.cuDevicePrimaryCtxReset):
        cu.cuCtxSetCurrent(cu.cuDevicePrimaryCtxRetain(0))
        memory = cu.cuMemAlloc(16)
        states.append(cu.cuDevicePrimaryCtxGetState(0))
        end(0)
        states.append(cu.cuDevicePrimaryCtxGetState(0))
        with pytest.raises(ReleasedError):
            cu.cuMemsetD8(memory, 0, 16)
    return states


def test_the_primary_context_is_active_until_it_is_released_or_reset(in_child):
    states = in_child(live_through_the_primary_context, context=False)
    assert [state.active for state in states] == [False, True, False, True, False]
    assert states[1].flags & cu.CU_CTX_SCHED_MASK == cu.CU_CTX_SCHED_YIELD
