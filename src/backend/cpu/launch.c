/* Cuts a launch into blocks, runs them, and delivers the result. */
#include "backend/cpu/cpu.h"
#include "backend/cpu/job.h"
#include "base/error.h"
#include "base/settings.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FEWEST_BLOCKS_LOG2 = 5,
    MOST_BLOCKS_LOG2 = 11,
    EXACT_BLOCKS_LOG2 = 7,
    LOOP_BLOCK_LOG2 = 6,
    SCAN_BLOCK_BYTES = 128 << 10,
};

/* Whole vectors and cache lines for a long loop, single items for a short one. */
static void cut_loop(weft_cpu_job *job) {
    const int shift = (int)weft_min(LOOP_BLOCK_LOG2, weft_max(0, weft_log2(job->count) - 9));
    job->block = (int64_t)1 << shift;
    job->blocks = ((job->count - 1) >> shift) + 1;
}

/* About sqrt(count) / 2 blocks: enough to share out a few dear items, and few enough to join. */
static void cut_for_joins(weft_cpu_job *job) {
    const weft_kernel *kernel = job->kernel;
    const int64_t shift =
        weft_max(FEWEST_BLOCKS_LOG2, weft_min(MOST_BLOCKS_LOG2, weft_log2(job->count) / 2 - 1));
    int64_t block = ((job->count - 1) >> shift) + 1;
    if (kernel->has_intake)
        block = weft_max(WEFT_EXACT_BATCH,
                         job->count >>
                             weft_min(EXACT_BLOCKS_LOG2, weft_max(FEWEST_BLOCKS_LOG2, shift - 3)));
    if (kernel->pattern == WEFT_PATTERN_SCAN)
        block = weft_min(block, SCAN_BLOCK_BYTES / weft_max(8, (int64_t)kernel->value_size));
    const int64_t lanes = block > 128 ? 64 : block > 16 ? 32 : block > 8 ? 16 : 1;
    block = (block + lanes - 1) & -lanes;
    /* Strands a multiple of 4 KiB apart would fight over the same cache sets. */
    if (kernel->pattern == WEFT_PATTERN_SCAN && block % 1024 == 0) block += 192;
    job->block = block;
    job->blocks = weft_ceil_div(job->count, block);
}

static bool is_dynamic(weft_schedule schedule) {
    if (schedule != WEFT_DEFAULT_SCHEDULE) return schedule == WEFT_DYNAMIC;
    if (!weft_setting.omp_schedule_is_set) return false;
    omp_sched_t kind;
    int chunk;
    omp_get_schedule(&kind, &chunk);
    kind &= ~omp_sched_monotonic;
    return kind == omp_sched_dynamic || kind == omp_sched_guided;
}

static void run_blocks(weft_backend backend, weft_cpu_job *job, const weft_cpu_pattern *pattern) {
    if (backend == WEFT_OPENMP) weft_cpu_schedule(job, pattern);
    else pattern->run(job, 0, job->blocks);
}

/* The reference: one block, on the plain loop. */
static void run_in_order(const weft_launch *launch, weft_cpu_league *league, int64_t count) {
    _Alignas(WEFT_CACHE_LINE) char value[WEFT_MAX_VALUE_BYTES];
    const weft_kernel *kernel = launch->kernel;
    if (kernel->fold) kernel->fold(value, launch->start, NULL, 0);
    const weft_cpu_task task = {.dim = launch->dim,
                                .count = count,
                                .block = count,
                                .values = value,
                                .final = true,
                                .isa = WEFT_ISA_PLAIN};
    if (count > 0) weft_cpu_run(kernel, league, &task, launch->arguments);
    if (launch->result) memcpy(launch->result, value, kernel->value_size);
}

static weft_status reduce(weft_backend backend, weft_cpu_job *job, void *result) {
    _Alignas(WEFT_CACHE_LINE) char on_stack[WEFT_STACK_VALUE_BYTES];
    cut_for_joins(job);
    const size_t bytes = (size_t)job->blocks * job->kernel->value_size;
    char *on_heap = bytes > sizeof on_stack ? malloc(bytes) : NULL;
    if (bytes > sizeof on_stack && !on_heap)
        return weft_fail(WEFT_OUT_OF_MEMORY,
                         "no host memory for %zu bytes of partial results; free some", bytes);
    job->values = on_heap ? on_heap : on_stack;
    run_blocks(backend, job, &weft_cpu_independent);
    job->kernel->fold(result, NULL, job->values, job->blocks);
    job->values = NULL;
    if (on_heap) free(on_heap);
    return WEFT_OK;
}

static void scan(weft_backend backend, weft_cpu_job *job, const void *start, void *total) {
    _Alignas(WEFT_CACHE_LINE) char running[WEFT_MAX_VALUE_BYTES];
    cut_for_joins(job);
    job->kernel->fold(running, start, NULL, 0);
    job->values = running;
    run_blocks(backend, job, &weft_cpu_chained);
    job->values = NULL;
    if (total) memcpy(total, running, job->kernel->value_size);
}

static weft_status run_in_blocks(weft_backend backend, const weft_launch *launch,
                                 weft_cpu_league *league, int64_t count) {
    /* Member by member, since zeroing the padding would cost as much as a small launch. */
    weft_cpu_job job;
    job.kernel = launch->kernel;
    job.dim = launch->dim;
    job.arguments = launch->arguments;
    job.league = league;
    job.count = count;
    job.first = 0;
    job.isa = weft_setting.isa;
    job.dynamic = is_dynamic(launch->policy.schedule);
    job.values = NULL;
    atomic_init(&job.drawn, 0);
    atomic_init(&job.joined, 0);
    if (job.kernel->pattern == WEFT_PATTERN_REDUCE) return reduce(backend, &job, launch->result);
    if (job.kernel->pattern == WEFT_PATTERN_SCAN) {
        scan(backend, &job, launch->start, launch->result);
    } else if (job.kernel->pattern == WEFT_PATTERN_SELECT) {
        *(int64_t *)launch->result = weft_cpu_select_items(&job, backend == WEFT_OPENMP);
    } else {
        cut_loop(&job);
        run_blocks(backend, &job, &weft_cpu_independent);
    }
    return WEFT_OK;
}

static weft_status run(weft_backend backend, const weft_launch *launch, weft_cpu_league *league,
                       int64_t count) {
    const bool was_in_kernel = weft_cpu_in_kernel;
    weft_status status = WEFT_OK;
    if (backend != WEFT_HOT) weft_cpu_in_kernel = true; /* weft_hot is the caller's own loop */
    const bool is_plain = backend == WEFT_SEQ || backend == WEFT_HOT;
    if (count == 0 || (is_plain && launch->kernel->pattern != WEFT_PATTERN_SELECT))
        run_in_order(launch, league, count);
    else status = run_in_blocks(backend, launch, league, count);
    weft_cpu_in_kernel = was_in_kernel;
    return status;
}

const weft_team_limits weft_cpu_team_limits = {WEFT_MOST_TEAM_THREADS, 1, WEFT_MOST_LARGE_SCRATCH,
                                               WEFT_MOST_LARGE_SCRATCH};

static weft_status run_league(weft_backend backend, const weft_launch *launch, int64_t count) {
    weft_cpu_league league = {.lacked_memory = false};
    weft_status status = weft_settle_league((const weft_league *)launch->dim, &weft_cpu_team_limits,
                                            1, &league.shape);
    if (!status) status = run(backend, launch, &league, count);
    if (status || !league.lacked_memory) return status;
    return weft_fail(WEFT_OUT_OF_MEMORY, "some teams did not run, for lack of host memory for "
                                         "their scratch and stacks; ask for less");
}

weft_status weft_cpu_launch(weft_backend backend, const weft_launch *launch, int64_t count) {
    return launch->kernel->is_team ? run_league(backend, launch, count)
                                   : run(backend, launch, NULL, count);
}

void weft_cpu_describe(weft_description *description) {
    const bool scalar = description->backend == WEFT_SEQ || weft_setting.isa == WEFT_ISA_PLAIN;
#ifdef __x86_64__
    const char *vectors = weft_setting.isa == WEFT_ISA_AVX512 ? "AVX-512" : "AVX2";
#else
    const char *vectors = "vectors";
#endif
    snprintf(description->device_name, sizeof description->device_name, "CPU %s %s",
             scalar ? "without" : "with", scalar ? "vectors" : vectors);
    description->device_count = 1;
    description->processors = description->backend == WEFT_OPENMP ? weft_cpu_threads() : 1;
    description->memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}
