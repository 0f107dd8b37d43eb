import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.driver.support import attribute, current, held, launch, poisoned, words

SM = cu.CU_DEV_RESOURCE_TYPE_SM
WHERE = """extern "C" __global__ void where(unsigned *out) {
    asm("mov.u32 %0, %%smid;" : "=r"(out[blockIdx.x]));
}"""


def create(device):
    (part,), _ = cu.cuDevSmResourceSplitByCount(1, cu.cuDeviceGetDevResource(device, SM), 0, 8)
    description = cu.cuDevResourceGenerateDesc([part])
    return cu.cuGreenCtxCreate(description, device, cu.CU_GREEN_CTX_DEFAULT_STREAM)


@pytest.mark.parametrize("groups", [1, 3, None])
def test_a_split_accounts_for_every_multiprocessor(device, primary, groups):
    whole = cu.cuDeviceGetDevResource(device, SM)
    assert whole.sm.smCount == attribute("MULTIPROCESSOR_COUNT")
    assert cu.cuCtxGetDevResource(primary, SM).sm.smCount == whole.sm.smCount
    parts, rest = cu.cuDevSmResourceSplitByCount(groups, whole, 0, 8)
    assert len(parts) == groups if groups else 3 <= len(parts) <= whole.sm.smCount // 8
    assert {part.sm.smCount for part in parts} == {8}
    assert 8 * len(parts) + (rest.sm.smCount if rest.type is SM else 0) == whole.sm.smCount


def test_a_kernel_stays_on_the_multiprocessors_of_its_green_context(device, primary, kernel):
    green = create(device)
    assert cu.cuGreenCtxGetDevResource(green, SM).sm.smCount == 8
    out, where = poisoned(4 * 1024), kernel(WHERE, "where")
    with cu.cuGreenCtxStreamCreate(green, cu.CU_STREAM_NON_BLOCKING, -1) as stream:
        assert cu.cuStreamGetPriority(stream) == -1
        assert cu.cuStreamGetGreenCtx(stream) == green
        assert cu.cuStreamGetCtx_v2(stream) == (primary, green)
        launch(where, out, stream=stream, blocks=1024)
        used = set(words(out))
    assert len(used) <= 8
    assert max(used) < 1024
    cu.cuGreenCtxDestroy(green)
    with pytest.raises(ReleasedError):
        cu.cuGreenCtxGetId(green)


def test_a_green_context_can_be_current(device):
    with create(device) as green, create(device) as other, current(cu.cuCtxFromGreenCtx(green)):
        assert cu.cuGreenCtxGetId(None) == cu.cuGreenCtxGetId(green) != cu.cuGreenCtxGetId(other)
        assert cu.cuStreamGetGreenCtx(None) == green
    assert cu.cuStreamGetGreenCtx(None) is None


def test_one_green_context_waits_for_another(device):
    recorded, after = cu.cuEventCreate(), cu.cuEventCreate()
    with (
        create(device) as first,
        create(device) as second,
        cu.cuGreenCtxStreamCreate(first, cu.CU_STREAM_NON_BLOCKING, 0) as busy,
        cu.cuGreenCtxStreamCreate(second, cu.CU_STREAM_NON_BLOCKING, 0) as waiting,
    ):
        with held(busy):
            cu.cuGreenCtxRecordEvent(first, recorded)
            cu.cuGreenCtxWaitEvent(second, recorded)
            cu.cuEventRecord(after, waiting)
            assert not cu.cuEventQuery(after)
        cu.cuEventSynchronize(after)
        assert cu.cuEventQuery(recorded)
