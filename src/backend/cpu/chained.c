/*
 * Scans. A thread takes a span of blocks small enough to stay in its cache, and totals each block.
 * When job->joined reaches the span, the thread owns the running total: it folds its blocks in,
 * and releases `joined` to the next span. Its final pass then reads from the cache, so the data
 * crosses memory once.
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

static uint64_t await_turn(weft_cpu_job *job, int64_t block) {
    if (atomic_load_explicit(&job->joined, memory_order_acquire) == block) return 0;
    const uint64_t start = weft_cpu_ticks();
    for (unsigned spins = 0; atomic_load_explicit(&job->joined, memory_order_acquire) != block;)
        if (spins < SPINS_BEFORE_YIELD) spins++;
        else sched_yield();
    return weft_cpu_ticks() - start;
}

static uint64_t scan_span(weft_cpu_job *job, int64_t first, int64_t last) {
    _Alignas(WEFT_CACHE_LINE) char values[WEFT_STACK_VALUE_BYTES];
    const weft_kernel *kernel = job->kernel;
    weft_cpu_task task = weft_cpu_task_of(job, first, last);
    task.values = values;
    kernel->run(&task, job->arguments);

    const uint64_t waited = await_turn(job, first);
    kernel->fold(job->values, job->values, values, (last - first) * strands_of(job));
    atomic_store_explicit(&job->joined, last, memory_order_release);

    task.final = true;
    kernel->run(&task, job->arguments);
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
    for (const int64_t span = longest_span(job); first < last; first += span)
        scan_span(job, first, weft_min(first + span, last));
}

static uint64_t share(weft_cpu_job *job, int thread, int threads) {
    const int64_t blocks = job->blocks - job->first;
    const int64_t least_rounds = job->dynamic ? SPANS_PER_THREAD : 1;
    const int64_t rounds =
        weft_max(least_rounds, weft_ceil_div(blocks, longest_span(job) * threads));
    const int64_t span = weft_ceil_div(blocks, rounds * threads);
    uint64_t waited = 0;
    for (int64_t turn = thread;; turn += threads) {
        int64_t at = job->dynamic
                         ? atomic_fetch_add_explicit(&job->drawn, span, memory_order_relaxed)
                         : turn * span;
        if (at >= blocks) return waited;
        waited += scan_span(job, job->first + at, job->first + weft_min(at + span, blocks));
    }
}

const weft_cpu_pattern weft_cpu_chained = {run, share};
