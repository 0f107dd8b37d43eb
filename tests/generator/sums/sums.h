/* A tiny math library on top of the toy one, for the roles that `elements` turns on. */
#include <toy.h>

typedef enum { SUMS_SUCCESS, SUMS_FAILED } sumsStatus;
typedef struct sumsContext_st *sumsContext;
sumsStatus sumsSetStream(sumsContext context, toyStream stream);
sumsStatus sumsScale(sumsContext context, int n, const float *alpha, float *x, int step);
sumsStatus sumsClearEach(sumsContext context, int n, float *const arrays[], int count);
sumsStatus sumsSort_size(sumsContext context, int n, const float *x, int *count);
sumsStatus sumsSort(sumsContext context, int n, float *x, float *work, int count);
