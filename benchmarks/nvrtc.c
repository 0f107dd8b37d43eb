#include <stdlib.h>
#include "rows.h"

int nvrtcVersion(int *, int *);
int nvrtcCreateProgram(void **, const char *, const char *, int, const char **, const char **);
int nvrtcDestroyProgram(void **);
int nvrtcGetPTXSize(void *, size_t *);
int nvrtcGetPTX(void *, char *);

struct given { void *compiled; const char *source; };

ROW(version, int major, minor; CHECK(nvrtcVersion(&major, &minor)))

ROW(create,
    void *program;
    CHECK(nvrtcCreateProgram(&program, given->source, "scale.cu", 0, NULL, NULL));
    CHECK(nvrtcDestroyProgram(&program)))

ROW(read_ptx,
    size_t size;
    CHECK(nvrtcGetPTXSize(given->compiled, &size));
    char *ptx = malloc(size);
    CHECK(nvrtcGetPTX(given->compiled, ptx));
    free(ptx))
