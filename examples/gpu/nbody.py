"""One step of an N-body simulation, on an array of structs and with a struct by value."""

import numpy as np

from cubind import gpu

SOURCE = """
struct Body { double position[3], velocity[3], mass; };
struct Settings { double dt, softening; int count; };

__global__ void step(const Body *before, Body *after, Settings settings) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= settings.count) return;
    Body body = before[i];
    for (int j = 0; j < settings.count; j++) {
        double offset[3], square = settings.softening;
        for (int k = 0; k < 3; k++) {
            offset[k] = before[j].position[k] - body.position[k];
            square += offset[k] * offset[k];
        }
        double pull = settings.dt * before[j].mass / (square * sqrt(square));
        for (int k = 0; k < 3; k++) body.velocity[k] += pull * offset[k];
    }
    for (int k = 0; k < 3; k++) body.position[k] += settings.dt * body.velocity[k];
    after[i] = body;
}
"""
# align=True pads a record as C does. Without it, Settings would be refused for its size.
BODY = np.dtype([("position", "f8", 3), ("velocity", "f8", 3), ("mass", "f8")], align=True)
SETTINGS = np.dtype([("dt", "f8"), ("softening", "f8"), ("count", "i4")], align=True)
COUNT, DT, SOFTENING = 1000, 1e-3, 1e-2

bodies = np.random.default_rng(0).random(7 * COUNT).view(BODY)
device = gpu.Device(0)
before, after = device.to_device(bodies), device.empty(COUNT, BODY)
step = device.compile(SOURCE).kernel("step")
step.over(COUNT)(before, after, np.array((DT, SOFTENING, COUNT), SETTINGS))

offsets = bodies["position"] - bodies["position"][:, None]
pulls = DT * bodies["mass"] / ((offsets**2).sum(axis=2) + SOFTENING) ** 1.5
velocity = bodies["velocity"] + (pulls[..., None] * offsets).sum(axis=1)
result = after.to_host()
np.testing.assert_allclose(result["velocity"], velocity, atol=1e-12)
np.testing.assert_allclose(result["position"], bodies["position"] + DT * velocity, atol=1e-12)
print(f"Moved {COUNT} bodies correctly.")
