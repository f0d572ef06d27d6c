/* Loops and reductions over tiles. */
#include "cells.h"
#include "tile.h"

/* Runs the thread's next `count` items as straight-line code, if it has that many left. */
static bool run_batch(const weft_body *body, uint32_t count, const weft_gpu_launch *launch,
                      const void *arguments, weft_walk *walk, uint32_t *left, void *partial) {
    const weft_axis *first = &launch->axis[0];
    if (count == 0 || *left < count || walk->offset + (count - 1) * walk->step >= first->extent.divisor) return false;
    const int64_t begin = first->begin + (int64_t)walk->offset;
#pragma clang loop unroll(full)
    for (uint32_t k = 0; k < count; k++) {
        walk->index[0] = begin + (int64_t)(k * walk->step);
        body->call(arguments, walk->index, partial, true);
        weft_gpu_item_end();
    }
    walk->offset += count * walk->step;
    *left -= count;
    return true;
}

/* A short walk runs as halving batches, so it too waits for memory only a few times. */
static void run_tile(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                     const void *arguments, uint64_t tile, void *partial) {
    _Static_assert(WEFT_MOST_ITEMS == 16, "one batch for each power of two");
    weft_walk walk;
    if (!weft_walk_begin(&walk, launch, body->rank, tile, weft_gpu_thread())) return;
    uint32_t left = launch->items;
#pragma clang loop unroll(disable)
    while (run_batch(body, items, launch, arguments, &walk, &left, partial) && body->rank > 1) {}
    if (left == 0) return;
    run_batch(body, items / 2, launch, arguments, &walk, &left, partial);
    run_batch(body, items / 4, launch, arguments, &walk, &left, partial);
    run_batch(body, items / 8, launch, arguments, &walk, &left, partial);
    run_batch(body, items / 16, launch, arguments, &walk, &left, partial);
}

void weft_gpu_for(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                  const void *arguments, const void *start WEFT_UNUSED) {
    weft_announce(launch);
    run_tile(body, items, launch, arguments, launch->first_tile + weft_gpu_group(), NULL);
}

static void reduce_own_tiles(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                             const void *arguments, weft_piece *value) {
    WEFT_VALUE(part);
    body->identity(value);
#pragma clang loop unroll(disable)
    for (uint64_t tile = weft_gpu_group(); tile < launch->tiles; tile += weft_gpu_groups()) {
        if (body->rank == 1) {
            run_tile(body, items, launch, arguments, tile, value);
            continue;
        }
        /* In a box the next tile may start below this one's end, and bodies must see indices rise. */
        body->identity(part);
        run_tile(body, items, launch, arguments, tile, part);
        body->join(value, part);
    }
}

/* Joins every group's posted value in a fixed order, with several loads in flight. */
static void gather_groups(const weft_body *body, weft_scratch *scratch, uint32_t tag, weft_piece *value) {
    const uint32_t batch = body->value_size <= 16 ? 4 : 1, groups = weft_gpu_groups();
    _Alignas(WEFT_MAX_VALUE_ALIGN) weft_piece posted[batch][weft_piece_count(body->value_size)];
    body->identity(value);
#pragma clang loop unroll(disable)
    for (uint32_t first = weft_gpu_thread(); first < groups; first += batch * WEFT_GROUP_SIZE) {
        bool fresh;
        do {
            fresh = true;
#pragma clang loop unroll(full)
            for (uint32_t k = 0, group = first; k < batch; k++, group += WEFT_GROUP_SIZE)
                fresh &= weft_cell_try(body, weft_cell(body, scratch, group < groups ? group : first), tag, posted[k]);
        } while (!fresh);
#pragma clang loop unroll(full)
        for (uint32_t k = 0; k < batch; k++)
            if (first + k * WEFT_GROUP_SIZE < groups) body->join(value, posted[k]);
    }
    weft_group_reduce(body, value);
}

/* The last group to start finishes the reduction, so the others post their values and leave. */
void weft_gpu_reduce(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                     const void *arguments, const void *start WEFT_UNUSED) {
    const bool leader = weft_gpu_thread() == 0;
    weft_announce(launch);
    uint64_t ticket = leader ? weft_ticket_draw(launch->scratch) : 0;
    WEFT_VALUE(value);
    reduce_own_tiles(body, items, launch, arguments, value);
    weft_group_reduce(body, value);
    if (weft_gpu_groups() > 1) {
        if (leader) {
            weft_cell_post(body, weft_cell(body, launch->scratch, weft_gpu_group()), weft_ticket_tag(ticket), value);
            *weft_shared_ticket() = ticket;
        }
        weft_gpu_barrier();
        ticket = *weft_shared_ticket();
        if (!weft_ticket_is_last(ticket)) return;
        gather_groups(body, launch->scratch, weft_ticket_tag(ticket), value);
    }
    if (!leader) return;
    weft_deliver(body, launch, value);
    weft_ticket_settle(launch->scratch, ticket);
}
