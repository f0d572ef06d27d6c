/* What the benchmark programs share: the command line, the peer, timing and the report. */
#ifndef WEFT_BENCH_HARNESS_H
#define WEFT_BENCH_HARNESS_H

#include "side.h"

enum { WEFT_SIDE, PEER_SIDE, MOST_SIDES };

typedef struct {
    const bench_side *sides[MOST_SIDES];
    int side_count;
    bool is_gpu;
    char **filters; /* ends with NULL */
} harness;

/* One side's part in one case. */
typedef struct {
    const bench_side *side;
    bench_call *call;
    double us;
    bool is_right;
    bench_call *prelude; /* run untimed before each call, unless it is NULL */
} contender;

/* Reads `[--peer MODULE] [FILTER...]` and starts the sides. MODULE exports its own as `symbol`. */
harness start_harness(int argc, char **argv, const char *symbol);
void stop_harness(const harness *h);

/* A target is the peer's time over Weft's, or 0 for none. */
bool is_wanted(const harness *h, const char *name, double target);

/* Sets each `us` to the median of its medians in alternating rounds. */
void time_contenders(const harness *h, contender contenders[]);

void report(const harness *h, const char *name, double target, const contender contenders[]);

/* malloc, or the end of the program. */
void *host_array(size_t bytes);

/* A copy of `host` in the side's memory, or zeros if that is NULL. */
void *placed(const bench_side *side, const void *host, size_t bytes);

#endif
