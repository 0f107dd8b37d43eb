"""Add two vectors on the GPU with the driver API alone. It needs nothing but a driver."""

import numpy as np

from cubind import driver as cu

# add(const float *a, const float *b, float *sum, unsigned n)
PTX = """
.version 7.0
.target sm_75
.address_size 64

.visible .entry add(.param .u64 a, .param .u64 b, .param .u64 sum, .param .u32 n)
{
    .reg .pred %past;
    .reg .u32 %i, %n, %block, %width;
    .reg .u64 %offset, %a, %b, %sum;
    .reg .f32 %x, %y;

    mov.u32 %i, %tid.x;
    mov.u32 %block, %ctaid.x;
    mov.u32 %width, %ntid.x;
    mad.lo.u32 %i, %block, %width, %i;
    ld.param.u32 %n, [n];
    setp.ge.u32 %past, %i, %n;
    @%past ret;

    mul.wide.u32 %offset, %i, 4;
    ld.param.u64 %a, [a];
    ld.param.u64 %b, [b];
    ld.param.u64 %sum, [sum];
    add.u64 %a, %a, %offset;
    add.u64 %b, %b, %offset;
    add.u64 %sum, %sum, %offset;
    ld.f32 %x, [%a];
    ld.f32 %y, [%b];
    add.f32 %x, %x, %y;
    st.f32 [%sum], %x;
    ret;
}
"""

cu.cuInit()
cu.cuCtxSetCurrent(cu.cuDevicePrimaryCtxRetain(cu.cuDeviceGet(0)))
add = cu.cuModuleGetFunction(cu.cuModuleLoadData(PTX), "add")

a, b = np.random.default_rng(0).random((2, 100_000), dtype=np.float32)
total = np.empty_like(a)
with (
    cu.cuMemAlloc(a.nbytes) as on_a,
    cu.cuMemAlloc(b.nbytes) as on_b,
    cu.cuMemAlloc(total.nbytes) as on_total,
    cu.cuStreamCreate(cu.CU_STREAM_NON_BLOCKING) as stream,
):
    cu.cuMemcpyHtoDAsync(on_a, a, hStream=stream)
    cu.cuMemcpyHtoDAsync(on_b, b, hStream=stream)
    blocks = (a.size + 255) // 256
    arguments = (on_a, on_b, on_total, np.uint32(a.size))
    cu.cuLaunchKernel(add, blocks, 1, 1, 256, 1, 1, 0, stream, arguments)
    cu.cuStreamSynchronize(stream)
    cu.cuMemcpyDtoH(total, on_total)

np.testing.assert_array_equal(total, a + b)
print(f"Added {a.size} pairs correctly.")
