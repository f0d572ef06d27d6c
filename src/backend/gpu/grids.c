/* How many groups each pattern runs over a range, and in how many launches. */
#include "backend/gpu/job.h"
#include "backend/gpu/shape.h"
#include "base/arithmetic.h"

enum { MOST_GROUPS = UINT32_MAX / WEFT_GROUP_SIZE }; /* AMD counts a launch's threads in 32 bits */

void weft_grid_shape(weft_gpu_job *job, int64_t count) {
    const weft_kernel *kernel = job->request->kernel;
    const uint32_t batch = (uint32_t)job->entry.traits->items;
    const weft_shape_hints hints = {.threads = (uint32_t)job->entry.traits->threads,
                                    .batch = batch,
                                    .least_items = kernel->pattern == WEFT_PATTERN_FOR ||
                                                           kernel->pattern == WEFT_PATTERN_SCATTER
                                                       ? 1
                                                       : batch,
                                    .resident_groups = job->entry.resident_groups};
    weft_shape(&job->parameters, kernel->rank, job->request->dim, count, hints);
    job->threads = hints.threads;
    job->shared_bytes = job->entry.traits->shared_bytes;
}

static int enqueue_loop(weft_gpu_job *job) {
    weft_gpu_launch *p = &job->parameters;
    int code = 0;
    for (; p->first_tile < p->tiles && !code; p->first_tile += MOST_GROUPS)
        code = weft_job_enqueue(job, weft_min((int64_t)(p->tiles - p->first_tile), MOST_GROUPS));
    return code;
}

static int enqueue_reduction(weft_gpu_job *job) {
    const int64_t tiles = weft_max(1, (int64_t)job->parameters.tiles);
    const weft_kernel *kernel = job->request->kernel;
    int64_t groups = weft_min(tiles, (int64_t)job->entry.resident_groups * WEFT_REDUCTION_ROUNDS);
    /* One group joins them all, which for large values takes as long as several tiles each. */
    if (kernel->has_intake) groups = weft_min(tiles, job->entry.resident_groups);
    else if (weft_value_is_large(kernel->value_size))
        groups = weft_min(groups,
                          weft_min(job->entry.resident_groups, (int64_t)8 << weft_log2(tiles) / 2));
    return weft_job_enqueue(job, weft_min(groups, weft_cell_capacity(kernel)));
}

/* A scan with more tiles than cells runs in parts, each starting from the last one's total. */
static int enqueue_scan(weft_gpu_job *job) {
    weft_gpu_launch *p = &job->parameters;
    /* The batches, of 8 tiles or more, need the rest of the cells. */
    const int64_t most = weft_cell_capacity(job->request->kernel) * 7 / 8;
    void *const result = p->result;
    uint64_t *const mailbox = p->mailbox;
    p->result = p->scratch->carry;
    p->mailbox = NULL;
    while ((int64_t)(p->tiles - p->first_tile) > most) {
        const int code = weft_job_enqueue(job, most);
        if (code) return code;
        p->first_tile += (uint64_t)most;
        p->start = p->scratch->carry;
        p->start_kind = WEFT_START_IN_MEMORY;
    }
    p->result = result;
    p->mailbox = mailbox;
    return weft_job_enqueue(job, weft_max(1, (int64_t)(p->tiles - p->first_tile)));
}

/* A group gets a copy of the array if that fits, and its items outnumber the elements. */
static int enqueue_scatter(weft_gpu_job *job) {
    const weft_device *device = job->queue->device;
    weft_gpu_launch *p = &job->parameters;
    const int64_t length = ((const weft_scatter_plan *)job->arguments)->length,
                  tiles = (int64_t)p->tiles,
                  bytes = WEFT_SHARED_HEADER + length * (int64_t)job->request->kernel->value_size,
                  repaid = tiles * p->items * WEFT_GROUP_SIZE / weft_max(1, length);
    if (tiles == 0) return 0;
    if (bytes > device->facts.shared_bytes || repaid < weft_min(tiles, device->facts.processors))
        return weft_job_enqueue(job, weft_min(tiles, MOST_GROUPS));
    int each = 1;
    const int code = device->driver->groups_per_processor(job->entry.function, job->threads,
                                                          (size_t)bytes, &each);
    p->copied_elements = (uint32_t)length;
    job->shared_bytes = (size_t)bytes;
    const int64_t resident = (int64_t)each * device->facts.processors;
    return code ? code : weft_job_enqueue(job, weft_min(weft_min(tiles, repaid), resident));
}

int weft_grid_enqueue(weft_gpu_job *job) {
    switch (job->request->kernel->pattern) {
    case WEFT_PATTERN_FOR: return enqueue_loop(job);
    case WEFT_PATTERN_REDUCE: return enqueue_reduction(job);
    case WEFT_PATTERN_SCATTER: return enqueue_scatter(job);
    default: return enqueue_scan(job);
    }
}
