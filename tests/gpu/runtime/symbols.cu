// The runtime names what nvcc compiled by addresses on the host, which these functions give.
__device__ unsigned table[4];

__global__ void append(unsigned *p, unsigned digit) { *p = *p * 10 + digit; }

extern "C" const void *table_symbol() { return table; }
extern "C" const void *append_symbol() { return (const void *)append; }

extern "C" void launch_append(unsigned *p, unsigned digit, cudaStream_t stream) {
    append<<<1, 1, 0, stream>>>(p, digit);
}
