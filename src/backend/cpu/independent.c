/* Loops and reductions, whose blocks run in any order. */
#include "backend/cpu/job.h"

enum {
    PIECES_PER_THREAD = 64,
    STRIP_ITEMS = 16384, /* a few strips of a few arrays fit in any L2 cache */
};

static void run_blocks(weft_cpu_job *job, int64_t first, int64_t last) {
    if (first >= last) return;
    weft_cpu_task task = weft_cpu_task_of(job, first, last);
    if (job->values) task.values = job->values + (size_t)first * job->kernel->value_size;
    weft_cpu_run(job->kernel, job->league, &task, job->arguments);
}

/* A stencil's farthest neighbours are a row apart in two dimensions, and a plane apart in more. */
static int64_t plane_size(const weft_cpu_job *job) {
    const int rank = job->kernel->rank;
    const weft_interval *last = &job->dim[rank - 1];
    return rank == 1 ? 0
                     : (last->end - last->begin) * (rank == 2 ? 1 : last[-1].end - last[-1].begin);
}

/* Large planes go strip by strip, so that a stencil finds the last plane's strip cached. */
static void run(weft_cpu_job *job, int64_t first, int64_t last) {
    const int64_t plane = plane_size(job), block = job->block, strip = weft_max(STRIP_ITEMS, block);
    if (plane == 0 || plane / 3 < strip || (last - first) * block / 2 < plane) {
        run_blocks(job, first, last);
        return;
    }
    const int64_t first_plane = first * block / plane, last_plane = (last - 1) * block / plane;
    for (int64_t offset = 0; offset < plane; offset += strip)
        for (int64_t p = first_plane; p <= last_plane; p++) {
            const int64_t begin = p * plane + offset, end = begin + weft_min(strip, plane - offset);
            run_blocks(job, weft_max(first, weft_ceil_div(begin, block)),
                       weft_min(last, weft_ceil_div(end, block)));
        }
}

static uint64_t share(weft_cpu_job *job, int thread, int threads) {
    const int64_t blocks = job->blocks - job->first;
    if (job->dynamic) {
        const int64_t piece = weft_ceil_div(blocks, (int64_t)threads * PIECES_PER_THREAD);
        for (int64_t at;
             (at = atomic_fetch_add_explicit(&job->drawn, piece, memory_order_relaxed)) < blocks;)
            run(job, job->first + at, job->first + weft_min(at + piece, blocks));
        return 0;
    }
    const int64_t each = blocks / threads, extra = blocks % threads;
    const int64_t first = job->first + thread * each + weft_min(thread, extra);
    const int64_t last = first + each + (thread < extra);
    run(job, first, last);
    return 0;
}

const weft_cpu_pattern weft_cpu_independent = {run, share, .ticks_per_thread = 500};
