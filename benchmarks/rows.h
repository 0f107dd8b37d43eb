/* The C side of a benchmark. Each file declares what it calls, so that no toolkit is needed. */
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define CHECK(call) do { int status = (call); if (status) return status; } while (0)

/* Defines a function that runs the statements `count` times. They see the file's `struct given`. */
#define ROW(name, ...)                                                                      \
    int name(struct given *given, int count, double *nanoseconds) {                         \
        struct timespec start, end;                                                         \
        clock_gettime(CLOCK_MONOTONIC, &start);                                             \
        for (int turn = 0; turn < count; turn++) { __VA_ARGS__; }                           \
        clock_gettime(CLOCK_MONOTONIC, &end);                                               \
        *nanoseconds = ((end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec) / count; \
        return 0;                                                                           \
    }
