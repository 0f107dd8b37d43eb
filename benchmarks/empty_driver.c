/* A driver that does no work, and answers just enough for a binding to go on.
   Each function that is not here returns success. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint64_t Handle;

enum { INVALID_VALUE = 1, CONTEXT = 1 << 20, VERSION = 13050, MOST = 1 << 16 };
enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

static __thread uint32_t stack[64];
static __thread unsigned depth;
static Handle last = 1ULL << 44;

static int make(Handle *out) {
    *out = __atomic_add_fetch(&last, 1 << 24, __ATOMIC_RELAXED);
    return 0;
}

#define MAKES(name) int name(Handle *out) { return make(out); }
MAKES(cuStreamCreate) MAKES(cuStreamCreateWithPriority) MAKES(cuEventCreate)
MAKES(cuMemAlloc_v2) MAKES(cuMemAllocAsync) MAKES(cuMemAllocFromPoolAsync)
MAKES(cuMemPoolCreate) MAKES(cuDeviceGetDefaultMemPool) MAKES(cuDeviceGetMemPool)
MAKES(cuLibraryLoadData)

int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags, int *found) {
    Dl_info self;
    dladdr(cuGetProcAddress_v2, &self);
    void *library = dlopen(self.dli_fname, RTLD_NOW);
    char symbol[256];
    *function = dlsym(library, name);
    for (int suffix = 2; !*function && suffix < 5; suffix++) {
        snprintf(symbol, sizeof symbol, "%s_v%d", name, suffix);
        *function = dlsym(library, symbol);
    }
    if (found) *found = !*function;
    return 0;
}

int cuDriverGetVersion(int *version) { *version = VERSION; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device) { *device = 0; return 0; }
int cuCtxGetDevice(int *device) { *device = 0; return 0; }
int cuDeviceGetName(char *name) { strcpy(name, "An empty driver"); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes) { *bytes = 1ULL << 36; return 0; }

int cuDeviceGetAttribute(int *value, int attribute) {
    *value = attribute == CAPABILITY_MAJOR ? 9 : attribute == CAPABILITY_MINOR ? 0 : 1;
    return 0;
}

int cuDevicePrimaryCtxRetain(Handle *context) { *context = CONTEXT; return 0; }
int cuCtxGetId(Handle context, uint64_t *id) { *id = 1; return 0; }
int cuCtxGetCurrent(Handle *context) { *context = stack[depth % 64]; return 0; }
int cuCtxSetCurrent(Handle context) { stack[depth % 64] = context; return 0; }
int cuCtxPushCurrent_v2(Handle context) { stack[++depth % 64] = context; return 0; }
int cuCtxPopCurrent_v2(Handle *context) { depth--; return 0; }
int cuCtxGetStreamPriorityRange(int *least, int *most) { *least = 0; *most = -5; return 0; }
int cuStreamGetCtx(Handle stream, Handle *context) { *context = CONTEXT; return 0; }
int cuStreamGetId(Handle stream, uint64_t *id) { *id = stream; return 0; }
int cuStreamIsCapturing(Handle stream, int *status) { *status = 0; return 0; }
int cuMemAllocHost_v2(void **memory, size_t bytes) { *memory = malloc(bytes); return 0; }
int cuMemHostAlloc(void **memory, size_t bytes) { return cuMemAllocHost_v2(memory, bytes); }
int cuPointerGetAttribute(void) { return INVALID_VALUE; }
int cuGetExportTable(void) { return INVALID_VALUE; }
int cuFuncGetAttribute(int *value) { *value = 1024; return 0; }

/* The benchmarks' kernels take groups of two pointers and two numbers. The end of a handle holds
   how many parameters there are: as many as PTX declares, or else as the kernel's name says. */
int cuModuleLoadData(Handle *module, const char *image) {
    make(module);
    while ((image = strstr(image + 1, ".param"))) ++*module;
    return 0;
}

int cuModuleGetFunction(Handle *function, Handle module, const char *name) {
    make(function);
    *function += module % MOST ? module % MOST : strcmp(name, "sixteen") ? 4 : 16;
    return 0;
}

int cuLibraryGetKernel(Handle *kernel) { return make(kernel); }
int cuKernelGetParamInfo(void) { return INVALID_VALUE; }

int cuFuncGetParamInfo(Handle function, size_t index, size_t *offset, size_t *size) {
    *size = index % 4 < 2 ? 8 : 4;
    return index < function % MOST ? 0 : INVALID_VALUE;
}
