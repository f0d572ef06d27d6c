/*
 * Selections. A thread sorts a block's items into buffers, without a branch. The block before then
 * tells it where they go, and by then all earlier blocks have been read, so it may overwrite them.
 */
#include "backend/cpu/job.h"

#include <string.h>

enum { BUFFER_BYTES = 64 << 10, SHORTEST_BLOCK = 256, FEWEST_BLOCKS = 32, BATONS = 16 };

/* Blocks take these in rotation, so that few threads spin on one cache line. */
typedef struct {
    _Alignas(WEFT_CACHE_LINE) _Atomic int64_t block;
    int64_t before; /* the items that passed in earlier blocks */
} baton;

static uint64_t select_block(weft_cpu_job *job, int64_t block) {
    _Alignas(WEFT_CACHE_LINE) char chosen[BUFFER_BYTES];
    char *rest = chosen + BUFFER_BYTES / 2;
    const weft_selection *plan = job->arguments;
    const int64_t size = (int64_t)job->kernel->item_size;
    weft_picks picks = {plan->capacity ? chosen : NULL, plan->passing ? rest : NULL, 0};
    weft_cpu_task task = weft_cpu_task_of(job, block, block + 1);
    task.values = &picks;
    job->kernel->run(&task, job->arguments);

    baton *own = (baton *)job->values + block % BATONS,
          *next = (baton *)job->values + (block + 1) % BATONS;
    const uint64_t waited = weft_cpu_await_turn(&own->block, block);
    const int64_t before = own->before, fit = weft_min(picks.count, plan->capacity - before);
    next->before = before + picks.count;
    atomic_store_explicit(&next->block, block + 1, memory_order_release);

    /* A block that is already in its place is left alone, since a selector may be reading it. */
    char *to = plan->to;
    const bool stays = to == plan->from && before == task.first && picks.count == task.count;
    if (fit > 0 && !stays) memcpy(to + before * size, chosen, (size_t)(fit * size));
    if (plan->passing)
        memcpy(to + (*plan->passing + task.first - before) * size, rest,
               (size_t)((task.count - picks.count) * size));
    return waited;
}

static void run(weft_cpu_job *job, int64_t first, int64_t last) {
    for (; first < last; first++) select_block(job, first);
}

static uint64_t share(weft_cpu_job *job, int thread WEFT_UNUSED, int threads WEFT_UNUSED) {
    uint64_t waited = 0;
    for (int64_t block;
         (block = job->first + atomic_fetch_add_explicit(&job->drawn, 1, memory_order_relaxed)) <
         job->blocks;)
        waited += select_block(job, block);
    return waited;
}

int64_t weft_cpu_select_items(weft_cpu_job *job, bool may_use_threads) {
    static const weft_cpu_pattern pattern = {run, share, .ticks_per_thread = 2800};
    const int64_t buffers = ((const weft_selection *)job->arguments)->passing ? 2 : 1;
    baton batons[BATONS] = {{0, 0}};
    job->block = weft_min(BUFFER_BYTES / buffers / (int64_t)job->kernel->item_size,
                          weft_max(SHORTEST_BLOCK, job->count / FEWEST_BLOCKS));
    job->blocks = weft_ceil_div(job->count, job->block);
    job->values = (char *)batons;
    if (may_use_threads) weft_cpu_schedule(job, &pattern);
    else run(job, 0, job->blocks);
    job->values = NULL;
    return batons[job->blocks % BATONS].before;
}
