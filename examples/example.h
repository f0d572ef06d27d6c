/* What the small examples share. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <weft.h>

/* The program's one optional argument. */
static inline int64_t size_argument(int argc, char **argv, int64_t usual, int64_t most) {
    if (argc == 1) return usual;
    char *end;
    const long long size = strtoll(argv[1], &end, 10);
    if (argc == 2 && !*end && size >= 1 && size <= most) return size;
    fprintf(stderr, "Usage: %s [SIZE], from 1 to %lld\n", argv[0], (long long)most);
    exit(EXIT_FAILURE);
}

/* In seconds. */
static inline double time_after_fence(void) {
    struct timespec now;
    weft_fence(weft_par);
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
