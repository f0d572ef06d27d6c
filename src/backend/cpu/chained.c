/*
 * Scans. A thread takes a span of blocks small enough to stay in its cache, and totals each block.
 * When job->joined reaches the span, the thread owns the running total: it folds its blocks in,
 * and releases `joined` to the next span. Its final pass then reads from the cache, so the data
 * crosses memory once. Where joins are exact, that pass also totals the thread's next span.
 */
#include "backend/cpu/job.h"

#include <sched.h>

enum { SPAN_BYTES = 256 << 10, SPANS_PER_THREAD = 16, SPINS_BEFORE_YIELD = 1 << 11 };

static int64_t strands_of(const weft_cpu_job *job) {
    return weft_strand_count(job->isa == WEFT_ISA_PLAIN, job->kernel->exact,
                             job->kernel->value_size);
}

static int64_t longest_span(const weft_cpu_job *job) {
    const int64_t size = (int64_t)job->kernel->value_size;
    return weft_min(weft_max(1, SPAN_BYTES / (weft_max(size, 8) * job->block)),
                    WEFT_STACK_VALUE_BYTES / (size * strands_of(job)));
}

uint64_t weft_cpu_await_turn(_Atomic int64_t *turn, int64_t block) {
    if (atomic_load_explicit(turn, memory_order_acquire) == block) return 0;
    const uint64_t start = weft_cpu_ticks();
    for (unsigned spins = 0; atomic_load_explicit(turn, memory_order_acquire) != block;)
        if (spins < SPINS_BEFORE_YIELD) spins++;
        else sched_yield();
    return weft_cpu_ticks() - start;
}

/* Exact joins may be regrouped, so a span of them is one block. */
static weft_cpu_task task_of_span(const weft_cpu_job *job, int64_t first, int64_t span,
                                  void *values) {
    weft_cpu_task task = weft_cpu_task_of(job, first, weft_min(first + span, job->blocks));
    if (job->kernel->exact) task.block = task.count;
    task.values = values;
    return task;
}

/* Takes a task from its first pass to its final one. Returns the ticks spent waiting. */
static uint64_t turn_totals_to_prefixes(weft_cpu_job *job, weft_cpu_task *task, int64_t first) {
    const uint64_t waited = weft_cpu_await_turn(&job->joined, first);
    job->kernel->fold(job->values, job->values, task->values,
                      weft_ceil_div(task->count, task->block) * strands_of(job));
    atomic_store_explicit(&job->joined, first + weft_ceil_div(task->count, job->block),
                          memory_order_release);
    task->final = true;
    return waited;
}

static void run(weft_cpu_job *job, int64_t first, int64_t last) {
    if (job->kernel->exact) { /* any grouping gives the same bits, so one pass will do */
        weft_cpu_task task = weft_cpu_task_of(job, first, last);
        task.block = task.count;
        task.values = job->values;
        task.final = true;
        job->kernel->run(&task, job->arguments);
        atomic_store_explicit(&job->joined, last, memory_order_relaxed);
        return;
    }
    _Alignas(WEFT_CACHE_LINE) char values[WEFT_STACK_VALUE_BYTES];
    for (const int64_t span = longest_span(job); first < last; first += span) {
        weft_cpu_task task = task_of_span(job, first, weft_min(span, last - first), values);
        job->kernel->run(&task, job->arguments);
        turn_totals_to_prefixes(job, &task, first);
        job->kernel->run(&task, job->arguments);
    }
}

/* The first block of a thread's next span, which may lie past the end. */
static int64_t next_span(weft_cpu_job *job, int64_t span, int64_t turn) {
    return job->first + (job->dynamic
                             ? atomic_fetch_add_explicit(&job->drawn, span, memory_order_relaxed)
                             : turn * span);
}

static uint64_t share(weft_cpu_job *job, int thread, int threads) {
    _Alignas(WEFT_CACHE_LINE) char values[WEFT_STACK_VALUE_BYTES];
    const int64_t blocks = job->blocks - job->first;
    const int64_t least_rounds = job->dynamic ? SPANS_PER_THREAD : 1;
    const int64_t rounds =
        weft_max(least_rounds, weft_ceil_div(blocks, longest_span(job) * threads));
    const int64_t span = weft_ceil_div(blocks, rounds * threads);
    const bool may_overlap = job->kernel->exact && !job->dynamic;
    uint64_t waited = 0;
    bool totalled = false;
    for (int64_t turn = thread, first; (first = next_span(job, span, turn)) < job->blocks;
         turn += threads) {
        weft_cpu_task task = task_of_span(job, first, span, values);
        if (!totalled) job->kernel->run(&task, job->arguments);
        waited += turn_totals_to_prefixes(job, &task, first);
        totalled = may_overlap && first + (threads + 1) * span < job->blocks;
        task.ahead = totalled ? threads * span * job->block : 0;
        job->kernel->run(&task, job->arguments);
    }
    return waited;
}

/* The running total passes through every thread in turn. */
const weft_cpu_pattern weft_cpu_chained = {run, share, .ticks_per_thread = 1400};
