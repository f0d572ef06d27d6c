/*
 * A CPU launch, cut into blocks. The cut depends only on the kernel and the number of items, and
 * each block runs the same machine code on any thread, so no schedule can change a result's bits.
 */
#ifndef WEFT_BACKEND_CPU_JOB_H
#define WEFT_BACKEND_CPU_JOB_H

#include "backend/cpu/teams.h"
#include "base/arithmetic.h"

#include <stdatomic.h>
#include <weft/detail/cpu_forms.h>
#include <weft/reducer.h>

enum { WEFT_CACHE_LINE = 64, WEFT_STACK_VALUE_BYTES = 8192 };

typedef struct weft_cpu_job weft_cpu_job;

typedef struct {
    /* Runs blocks [first, last) on this thread. A scan's must come in order. */
    void (*run)(weft_cpu_job *job, int64_t first, int64_t last);
    /* Runs one thread's share of the blocks from job->first. Returns the ticks it spent waiting. */
    uint64_t (*share)(weft_cpu_job *job, int thread, int threads);
    uint64_t ticks_per_thread; /* that a launch costs whatever its work */
} weft_cpu_pattern;

struct weft_cpu_job {
    const weft_kernel *kernel;
    const weft_interval *dim;
    const void *arguments;
    weft_cpu_league *league; /* NULL unless the kernel has teams */
    int64_t count, block, blocks;
    int64_t first; /* the blocks before it ran before the threads started */
    weft_isa isa;
    bool dynamic;
    char *values; /* a reduction's partial results, or a scan's running total */
    _Alignas(WEFT_CACHE_LINE) _Atomic int64_t drawn;  /* blocks that a dynamic schedule gave out */
    _Alignas(WEFT_CACHE_LINE) _Atomic int64_t joined; /* blocks in a scan's running total */
};

extern const weft_cpu_pattern weft_cpu_independent, weft_cpu_chained;

/* Waits for the turn to reach a block. Returns the ticks that took. */
uint64_t weft_cpu_await_turn(_Atomic int64_t *turn, int64_t block);

/* Runs all blocks, on the calling thread or on OpenMP's, whichever is quicker. */
void weft_cpu_schedule(weft_cpu_job *job, const weft_cpu_pattern *pattern);

/* selection.c. Returns the number of items that pass. */
int64_t weft_cpu_select_items(weft_cpu_job *job, bool may_use_threads);

/* About a cycle each, and cheap enough to read in every launch. */
uint64_t weft_cpu_ticks(void);

static inline weft_cpu_task weft_cpu_task_of(const weft_cpu_job *job, int64_t first, int64_t last) {
    int64_t end = last == job->blocks ? job->count : last * job->block;
    return (weft_cpu_task){.dim = job->dim,
                           .first = first * job->block,
                           .count = end - first * job->block,
                           .block = job->block,
                           .isa = job->isa};
}

#endif
