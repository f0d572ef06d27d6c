/*
 * Selections. A thread sorts a block's items into two buffers, without a branch. When job->joined
 * reaches the block it learns where they go, and by then all earlier blocks have been read, so it
 * may overwrite them.
 */
#include "backend/cpu/job.h"

#include <string.h>

static uint64_t select_block(weft_cpu_job *job, int64_t block) {
    _Alignas(WEFT_CACHE_LINE) char chosen[WEFT_SELECTION_BYTES], rest[WEFT_SELECTION_BYTES];
    const weft_selection *plan = job->arguments;
    const int64_t size = (int64_t)job->kernel->item_size;
    weft_picks picks = {plan->capacity ? chosen : NULL, plan->passing ? rest : NULL, 0};
    weft_cpu_task task = weft_cpu_task_of(job, block, block + 1);
    task.values = &picks;
    job->kernel->run(&task, job->arguments);

    const uint64_t waited = weft_cpu_await_turn(job, block);
    int64_t *running = (int64_t *)job->values;
    const int64_t before = *running, fit = weft_min(picks.count, plan->capacity - before);
    *running += picks.count;
    atomic_store_explicit(&job->joined, block + 1, memory_order_release);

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

const weft_cpu_pattern weft_cpu_selecting = {run, share, .ticks_per_thread = 2800};
