/* What a benchmark asks of a library. Weft and each peer implement it in their own idiom. */
#ifndef WEFT_BENCH_SIDE_H
#define WEFT_BENCH_SIDE_H

#include <stdbool.h>
#include <stddef.h>

/* One piece of work to time. Each benchmark program defines it. */
typedef struct bench_call bench_call;

typedef struct {
    const char *(*start)(bool *is_gpu); /* returns a description */
    void (*stop)(void);
    void *(*allocate)(size_t bytes); /* zeroed */
    void (*release)(void *memory);
    void (*upload)(void *to, const void *from, size_t bytes);
    void (*download)(void *to, const void *from, size_t bytes);
    void (*run)(bench_call *call); /* returns when the work is done */
} bench_side;

#endif
