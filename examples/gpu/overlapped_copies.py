"""Upload, compute and download in chunks on several streams, so that the three overlap."""

import numpy as np

from cubind import gpu

SOURCE = """
__global__ void root(float *x) {
    float &value = x[blockIdx.x * blockDim.x + threadIdx.x];
    value = sqrtf(value);
}
"""
CHUNKS, CHUNK = 16, 1 << 20

device = gpu.Device(0)
root = device.compile(SOURCE).kernel("root")
source, result = (device.pinned((CHUNKS, CHUNK), np.float32) for _ in range(2))
np.random.default_rng(0).random(dtype=np.float32, out=source)
x = device.empty(source.shape, source.dtype)


def run(streams: list[gpu.Stream]) -> float:
    """Return the milliseconds that the work takes on these streams."""
    result[...] = 0
    start = streams[0].record()
    for chunk in range(CHUNKS):
        stream = streams[chunk % len(streams)]
        x[chunk].copy_from(source[chunk], stream)
        root[CHUNK // 256, 256, stream](x[chunk])
        x[chunk].to_host(result[chunk], stream)
    for stream in streams[1:]:
        streams[0].wait(stream)
    elapsed = streams[0].record().milliseconds_since(start)
    np.testing.assert_array_equal(result, np.sqrt(source))
    return elapsed


streams = [device.stream() for _ in range(4)]
run(streams)  # to warm up
print(f"One stream: {run(streams[:1]):.2f} ms. Four streams: {run(streams):.2f} ms.")
