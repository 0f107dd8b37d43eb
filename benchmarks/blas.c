#include "math_scene.h"

int cublasSgemm_v2(void *, int, int, int, int, int, const float *, const float *, int,
                   const float *, int, const float *, float *, int);
int cublasSaxpy_v2(void *, int, const float *, const float *, int, float *, int);

static const float one = 1, zero = 0;

ROW(gemm, CHECK(cublasSgemm_v2(given->handle, 0, 0, 16, 16, 16, &one, given->a, 16,
                               given->b, 16, &zero, given->c, 16)))

ROW(axpy, CHECK(cublasSaxpy_v2(given->handle, 256, &one, given->a, 1, given->c, 1)))
