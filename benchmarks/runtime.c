#include "rows.h"

enum { MULTIPROCESSOR_COUNT = 16, HOST_TO_DEVICE = 1 };

int cudaGetDevice(int *);
int cudaDeviceGetAttribute(int *, int, int);
int cudaEventRecord(void *, void *);
int cudaMemcpyAsync(void *, const void *, size_t, int, void *);
int cudaMallocAsync(void **, size_t, void *);
int cudaFreeAsync(void *, void *);

struct given { void *stream, *event, *x, *pinned; };

ROW(current, int device; CHECK(cudaGetDevice(&device)))

ROW(attribute, int value; CHECK(cudaDeviceGetAttribute(&value, MULTIPROCESSOR_COUNT, 0)))

ROW(record, CHECK(cudaEventRecord(given->event, given->stream)))

ROW(copy, CHECK(cudaMemcpyAsync(given->x, given->pinned, 256, HOST_TO_DEVICE, given->stream)))

ROW(allocate,
    void *pointer;
    CHECK(cudaMallocAsync(&pointer, 256, given->stream));
    CHECK(cudaFreeAsync(pointer, given->stream)))
