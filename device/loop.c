/* Loops and reductions over tiles. */
#include "cells.h"
#include "tile.h"

/* Runs the thread's next `count` items as straight-line code, if it has that many left. */
static bool run_batch(const weft_body *body, uint32_t count, bool adjacent,
                      const weft_gpu_launch *launch, const void *arguments, weft_walk *walk,
                      void *partial) {
    if (count == 0 || !weft_walk_has(walk, launch, body->rank, count, adjacent)) return false;
#pragma clang loop unroll(full)
    for (uint32_t k = 0; k < count; k++) {
        int64_t index[WEFT_MAX_RANK];
        weft_walk_peek(walk, launch, body->rank, k, adjacent, index);
        body->call(arguments, index, partial, true);
        weft_gpu_item_end();
    }
    weft_walk_skip(walk, launch, body->rank, count, adjacent);
    return true;
}

/*
 * A walk that is short or spread runs as halving batches, so it too seldom waits for memory. There
 * is no loop, since one would keep a pointer in registers for every access of a batch.
 */
static void run_tile(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                     const void *arguments, uint64_t tile, void *partial) {
    _Static_assert(WEFT_MOST_ITEMS == 16, "one batch for each power of two");
    weft_walk walk;
    weft_walk_begin(&walk, launch, body->rank, tile, weft_gpu_thread());
    const bool may_be_whole = body->rank == 1 || items == 1 || launch->tiling.is_adjacent;
    if (may_be_whole && run_batch(body, items, true, launch, arguments, &walk, partial)) return;
    run_batch(body, items / 2, false, launch, arguments, &walk, partial);
    run_batch(body, items / 4, false, launch, arguments, &walk, partial);
    run_batch(body, items / 8, false, launch, arguments, &walk, partial);
    run_batch(body, items / 16, false, launch, arguments, &walk, partial);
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
        if (body->rank == 1 || items == 1) {
            run_tile(body, items, launch, arguments, tile, value);
            continue;
        }
        /* In a box the next tile may start below this one's end, and bodies must see indices rise.
         */
        body->identity(part);
        run_tile(body, items, launch, arguments, tile, part);
        body->join(value, part);
    }
}

/* Joins every group's posted value in a fixed order, with several loads in flight. */
static void gather_groups(const weft_body *body, weft_scratch *scratch, uint32_t tag,
                          weft_piece *value) {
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
                fresh &= weft_cell_try(
                    body, weft_cell(body, scratch, group < groups ? group : first), tag, posted[k]);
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
            weft_cell_post(body, weft_cell(body, launch->scratch, weft_gpu_group()),
                           weft_ticket_tag(ticket), value);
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
