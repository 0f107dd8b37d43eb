#include "rows.h"

typedef struct { int id; _Alignas(8) union { int priority; char pad[64]; } value; } Attribute;
typedef struct {
    unsigned grid[3], block[3], shared;
    void *stream;
    Attribute *attrs;
    unsigned count;
} Config;
typedef struct {
    int type, handle_types;
    struct { int type, id; } location;
    void *win32;
    char flags[8];
} Properties;

enum { MULTIPROCESSOR_COUNT = 16, PRIORITY = 8, PINNED = 1, DEVICE = 1, FLOAT32 = 7 };

int cuDeviceGetAttribute(int *, int, int);
int cuEventRecord(void *, void *);
int cuLaunchKernel(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   void *, void **, void **);
int cuLaunchKernelEx(const Config *, void *, void **, void **);
int cuMemcpyHtoDAsync_v2(void *, const void *, size_t, void *);
int cuMemAllocAsync(void **, size_t, void *);
int cuMemFreeAsync(void *, void *);
int cuMemGetAllocationGranularity(size_t *, const Properties *, int);
int cuTensorMapEncodeTiled(void *, int, uint32_t, void *, const uint64_t *, const uint64_t *,
                           const uint32_t *, const uint32_t *, int, int, int, int);

struct given { void *stream, *event, *four, *sixteen, *x, *y, *pinned; };

static float a = 2;
static int n = 256;
#define FOUR &given->x, &given->y, &a, &n

ROW(attribute, int value; CHECK(cuDeviceGetAttribute(&value, MULTIPROCESSOR_COUNT, 0)))

ROW(record, CHECK(cuEventRecord(given->event, given->stream)))

ROW(launch_four,
    void *arguments[] = {FOUR};
    CHECK(cuLaunchKernel(given->four, 1, 1, 1, 32, 1, 1, 0, given->stream, arguments, NULL)))

ROW(launch_sixteen,
    void *arguments[] = {FOUR, FOUR, FOUR, FOUR};
    CHECK(cuLaunchKernel(given->sixteen, 1, 1, 1, 32, 1, 1, 0, given->stream, arguments, NULL)))

ROW(launch_attribute,
    void *arguments[] = {FOUR};
    Attribute attribute = {PRIORITY, {.priority = 0}};
    Config config = {{1, 1, 1}, {32, 1, 1}, 0, given->stream, &attribute, 1};
    CHECK(cuLaunchKernelEx(&config, given->four, arguments, NULL)))

ROW(copy, CHECK(cuMemcpyHtoDAsync_v2(given->x, given->pinned, 256, given->stream)))

ROW(allocate,
    void *pointer;
    CHECK(cuMemAllocAsync(&pointer, 256, given->stream));
    CHECK(cuMemFreeAsync(pointer, given->stream)))

ROW(nested,
    size_t granularity;
    Properties properties = {.type = PINNED, .location = {DEVICE, 0}};
    CHECK(cuMemGetAllocationGranularity(&granularity, &properties, 0)))

ROW(tensor_map,
    _Alignas(128) char map[128];
    uint64_t shape[] = {64, 64}, strides[] = {256};
    uint32_t box[] = {16, 16}, steps[] = {1, 1};
    CHECK(cuTensorMapEncodeTiled(map, FLOAT32, 2, given->x, shape, strides, box, steps, 0, 0, 0, 0)))
