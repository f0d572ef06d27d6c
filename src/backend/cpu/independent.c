/* Loops and reductions, whose blocks run in any order. */
#include "backend/cpu/job.h"

enum { PIECES_PER_THREAD = 64 };

static void run(weft_cpu_job *job, int64_t first, int64_t last) {
    weft_cpu_task task = weft_cpu_task_of(job, first, last);
    if (job->values) task.values = job->values + (size_t)first * job->kernel->value_size;
    job->kernel->run(&task, job->arguments);
}

static uint64_t share(weft_cpu_job *job, int thread, int threads) {
    const int64_t blocks = job->blocks - job->first;
    if (job->dynamic) {
        const int64_t piece = weft_ceil_div(blocks, (int64_t)threads * PIECES_PER_THREAD);
        for (int64_t at; (at = atomic_fetch_add_explicit(&job->drawn, piece, memory_order_relaxed)) < blocks;)
            run(job, job->first + at, job->first + weft_min(at + piece, blocks));
        return 0;
    }
    const int64_t each = blocks / threads, extra = blocks % threads;
    const int64_t first = job->first + thread * each + weft_min(thread, extra);
    const int64_t last = first + each + (thread < extra);
    if (first < last) run(job, first, last);
    return 0;
}

const weft_cpu_pattern weft_cpu_independent = {run, share};
