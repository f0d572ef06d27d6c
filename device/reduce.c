/*
 * A reduction in one launch. Small values live in registers and join by shuffles. Large ones live
 * in shared memory, where a body may index them freely, and join there.
 */
#include "cells.h"
#include "items.h"

/* Leaves the join of the threads' values in thread 0's. A second call needs a barrier first. */
static void join_threads(const weft_body *body, weft_piece *value) {
    const uint32_t thread = weft_gpu_thread();
    if (weft_value_is_large(body->value_size)) {
#pragma clang loop unroll(disable)
        for (uint32_t half = weft_form_of(body).threads / 2; half > 0; half /= 2) {
            weft_gpu_barrier();
            if (thread < half) body->join(value, weft_large_slot(body, thread + half));
        }
        return;
    }
    weft_wave_reduce(body, value);
    if (weft_lane() == 0) weft_value_copy(body, weft_shared_slot(body, weft_wave()), value);
    weft_gpu_barrier();
    if (thread != 0) return;
    for (uint32_t wave = 1; wave < weft_waves(); wave++)
        body->join(value, weft_shared_slot(body, wave));
}

static void reduce_own_tiles(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                             const void *arguments, weft_piece *value) {
    WEFT_VALUE(part);
    body->identity(value);
#pragma clang loop unroll(disable)
    for (uint64_t tile = weft_gpu_group(); tile < launch->tiles; tile += weft_gpu_groups()) {
        if (body->rank == 1 || items == 1) {
            weft_run_tile(body, items, launch, arguments, tile, value);
            continue;
        }
        /* The next tile may start below this one's end, and a body must see indices rise. */
        body->identity(part);
        weft_run_tile(body, items, launch, arguments, tile, part);
        body->join(value, part);
    }
}

/* Joins every group's posted value in a fixed order, with several loads in flight. */
static void gather_groups(const weft_body *body, weft_scratch *scratch, uint32_t tag,
                          weft_piece *value) {
    const uint32_t batch = body->value_size <= 16 ? 4 : 1, groups = weft_gpu_groups();
    const uint32_t threads = weft_form_of(body).threads;
    _Alignas(WEFT_MAX_VALUE_ALIGN) weft_piece posted[batch][weft_piece_count(body->value_size)];
    body->identity(value);
#pragma clang loop unroll(disable)
    for (uint32_t first = weft_gpu_thread(); first < groups; first += batch * threads) {
        bool fresh;
        do {
            fresh = true;
#pragma clang loop unroll(full)
            for (uint32_t k = 0, group = first; k < batch; k++, group += threads)
                fresh &= weft_cell_try(
                    body, weft_cell(body, scratch, group < groups ? group : first), tag, posted[k]);
        } while (!fresh);
#pragma clang loop unroll(full)
        for (uint32_t k = 0; k < batch; k++)
            if (first + k * threads < groups) body->join(value, posted[k]);
    }
    join_threads(body, value);
}

/* The last group to start finishes the reduction, so the others post their values and leave. */
void weft_gpu_reduce(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                     const void *arguments, const void *start WEFT_UNUSED) {
    const bool leader = weft_gpu_thread() == 0;
    weft_announce(launch);
    uint64_t ticket = leader ? weft_ticket_draw(launch->scratch) : 0;
    WEFT_VALUE(small);
    weft_piece *value =
        weft_value_is_large(body->value_size) ? weft_large_slot(body, weft_gpu_thread()) : small;
    reduce_own_tiles(body, items, launch, arguments, value);
    join_threads(body, value);
    if (weft_gpu_groups() > 1) {
        if (!weft_post_and_finish(body, launch, &ticket, value)) return;
        gather_groups(body, launch->scratch, weft_ticket_tag(ticket), value);
    }
    if (!leader) return;
    weft_deliver(body, launch, value);
    weft_ticket_settle(launch->scratch, ticket);
}
