#include "rows.h"

struct given { void *handle; intptr_t plan; float *a, *b, *c; void *signal, *spectrum; };
