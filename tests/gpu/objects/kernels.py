"""Device code that several tests share."""

SLOW_FILL = """
__device__ inline unsigned long long now() {
    unsigned long long t;
    asm volatile("mov.u64 %0, %globaltimer;" : "=l"(t));
    return t;
}
extern "C" __global__ void slow_fill(float *x, float value, int n) {
    for (auto start = now(); now() - start < 60000000;) {}
    for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = value;
}
"""

SOURCE = (
    SLOW_FILL
    + """
extern "C" __global__ void saxpy(float a, const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
// Holds its stream until the host opens the gate, or gives up after ten seconds.
__global__ void gate(const volatile int *open) {
    for (auto start = now(); !*open && now() - start < 10000000000ull;) {}
}
struct Pair { double weight; int count; };
__global__ void weigh(const Pair *pairs, Pair extra, double *out) {
    Pair p = pairs[threadIdx.x];
    out[threadIdx.x] = p.weight * p.count + extra.weight * extra.count;
}
__global__ void scale_rows(float **rows, const int *lengths, float a) {
    if (threadIdx.x < lengths[blockIdx.x]) rows[blockIdx.x][threadIdx.x] *= a;
}
"""
)
