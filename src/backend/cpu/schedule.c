/*
 * Decides whether a launch is worth waking threads for, from what its kernel's items last cost.
 *
 * A kernel starts out parallel. One that has been cheap runs on the calling thread, but times a
 * first slice and hands the rest to the threads if it has turned dear. After such a surprise it
 * stays parallel until that has cost a fraction of the time lost, so a kernel that is dear only now
 * and then keeps its threads.
 */
#include "backend/cpu/cpu.h"
#include "backend/cpu/job.h"
#include "base/patience.h"

#include <fenv.h>
#include <omp.h>
#include <pthread.h>
#include <sys/single_threaded.h>

enum {
    FORK_TICKS = 4000, /* what waking the threads costs, before each one's own part */
    CLOCK_NOISE_TICKS = 600,
    SLICE_SHIFT = 4,
    SURPRISE = 4, /* times the cheap limit; also the time lost over what wariness may cost */
    PARALLEL_SAMPLE_PERIOD = 8,
    /* Threads pass cache lines between them, so their time can overstate one thread's this much. */
    OVERSTATEMENT = 8,
    LAUNCHES_BETWEEN_TRIALS = 256,
};

_Thread_local bool weft_cpu_in_kernel;

/* gcc's OpenMP runtime hangs in a forked child whose parent had a pool of threads. */
static bool parent_had_threads, forked;
static void before_fork(void) { parent_had_threads = !__libc_single_threaded; }
static void in_child(void) { forked |= parent_had_threads; }

__attribute__((constructor)) static void watch_for_fork(void) {
    pthread_atfork(before_fork, NULL, in_child);
}

int weft_cpu_threads(void) {
    if (forked) return 1;
    int level = omp_get_active_level();
    return level > 0 && level >= omp_get_max_active_levels() ? 1 : omp_get_max_threads();
}

uint64_t weft_cpu_ticks(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 3 * (uint64_t)weft_nanoseconds();
#endif
}

static float ticks_per_item(const weft_cpu_job *job) {
    float cost;
    __atomic_load(&job->kernel->state->ticks_per_item, &cost, __ATOMIC_RELAXED);
    return cost;
}

static void record_cost(const weft_cpu_job *job, uint64_t ticks, int64_t items) {
    float cost = (float)(ticks + 1) / (float)items, known = ticks_per_item(job);
    /* A time near the clock's own overhead is only an upper bound. */
    if (ticks > CLOCK_NOISE_TICKS || cost < known || known == 0)
        __atomic_store(&job->kernel->state->ticks_per_item, &cost, __ATOMIC_RELAXED);
}

static uint32_t peek(const uint32_t *counter) { return __atomic_load_n(counter, __ATOMIC_RELAXED); }
static void poke(uint32_t *counter, uint32_t value) {
    __atomic_store_n(counter, value, __ATOMIC_RELAXED);
}

/* Every thread rounds as the caller does, or the bits would depend on which one ran a block. */
static void run_share(weft_cpu_job *job, const weft_cpu_pattern *pattern, femode_t mode,
                      _Atomic uint64_t *busy) {
    const bool was_in_kernel = weft_cpu_in_kernel;
    femode_t own_mode;
    fegetmode(&own_mode);
    fesetmode(&mode);
    weft_cpu_in_kernel = true;
    const uint64_t start = busy ? weft_cpu_ticks() : 0;
    const uint64_t waited = pattern->share(job, omp_get_thread_num(), omp_get_num_threads());
    if (busy)
        atomic_fetch_add_explicit(busy, weft_cpu_ticks() - start - waited, memory_order_relaxed);
    weft_cpu_in_kernel = was_in_kernel;
    fesetmode(&own_mode);
}

static void run_on_threads(weft_cpu_job *job, const weft_cpu_pattern *pattern) {
    const uint32_t launch = peek(&job->kernel->state->launches);
    poke(&job->kernel->state->launches, launch + 1);
    /* Adding up the threads' times moves a cache line between all of them, so it is sampled. */
    _Alignas(WEFT_CACHE_LINE) _Atomic uint64_t busy = 0;
    _Atomic uint64_t *const sample = launch % PARALLEL_SAMPLE_PERIOD == 0 ? &busy : NULL;
    femode_t mode;
    fegetmode(&mode);
#pragma omp parallel firstprivate(job, pattern, mode, sample)
    run_share(job, pattern, mode, sample);
    if (sample) record_cost(job, busy, job->count - job->first * job->block);
}

/* Returns false, with job->first past the slice that it ran, if the launch has turned dear. */
static bool run_if_cheap(weft_cpu_job *job, const weft_cpu_pattern *pattern, uint64_t cheap) {
    const int64_t slice = (job->blocks >> SLICE_SHIFT) + 1;
    const uint64_t start = weft_cpu_ticks(), surprising = cheap * SURPRISE;
    pattern->run(job, 0, slice);
    uint64_t ticks = weft_cpu_ticks() - start;
    const bool goes_on = ticks <= surprising >> SLICE_SHIFT;
    if (goes_on) {
        pattern->run(job, slice, job->blocks);
        ticks = weft_cpu_ticks() - start;
        /* Straight after the threads the data is in their caches, so the next launch decides. */
        const bool cold = peek(&job->kernel->state->launches) > 0;
        record_cost(job, cold ? ticks / SURPRISE : ticks, job->count);
    } else {
        job->first = slice;
    }
    poke(&job->kernel->state->launches, 0);
    if (ticks > surprising)
        poke(&job->kernel->state->wary_launches,
             (uint32_t)weft_min((int64_t)(ticks / surprising), UINT32_MAX));
    return goes_on;
}

void weft_cpu_schedule(weft_cpu_job *job, const weft_cpu_pattern *pattern) {
    const int threads = job->blocks > 1 ? weft_cpu_threads() : 1;
    if (threads == 1) {
        pattern->run(job, 0, job->blocks);
        return;
    }
    const uint64_t cheap = FORK_TICKS + (uint64_t)threads * pattern->ticks_per_thread;
    const float cost = ticks_per_item(job) * (float)job->count;
    const bool trial_is_due = peek(&job->kernel->state->launches) >= LAUNCHES_BETWEEN_TRIALS;
    if (cost > 0 && cost < (float)(trial_is_due ? cheap * OVERSTATEMENT : cheap)) {
        const uint32_t wary = peek(&job->kernel->state->wary_launches);
        if (wary) poke(&job->kernel->state->wary_launches, wary - 1);
        else if (run_if_cheap(job, pattern, cheap)) return;
    }
    run_on_threads(job, pattern);
}
