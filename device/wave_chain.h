/* The protocol of chain.h for small values, in tiles whose waves each take a stretch of items. */
#ifndef WEFT_DEVICE_WAVE_CHAIN_H
#define WEFT_DEVICE_WAVE_CHAIN_H

#include "chain.h"

/* The slots of shared memory. The start and the next w of them join to the prefix of wave w. */
enum {
    WEFT_START_SLOT = 0,
    WEFT_WAVE_SLOTS = 1,
    WEFT_FETCHED_SLOTS = WEFT_WAVE_SLOTS + WEFT_MOST_WAVES
};

/* Where this wave's items begin in the range, and how many of them lie inside it. */
static inline uint64_t weft_wave_start(const weft_gpu_launch *launch, uint64_t ticket,
                                       uint32_t items) {
    const uint64_t tile = launch->first_tile + weft_ticket_number(ticket);
    return (tile * weft_waves() + weft_wave()) * ((uint64_t)weft_gpu_wave_size() * items);
}

static inline uint32_t weft_wave_count(const weft_gpu_launch *launch, uint64_t start,
                                       uint32_t items) {
    const uint64_t share = (uint64_t)weft_gpu_wave_size() * items, extent = launch->extent;
    return (uint32_t)(start >= extent ? 0 : extent - start < share ? extent - start : share);
}

/* Sets `before` to the join of all earlier tiles. */
static inline void weft_look_back(const weft_body *body, weft_scratch *scratch, uint64_t ticket,
                                  bool orders, weft_piece *before) {
    const uint32_t last_wave = weft_ticket_number(ticket) % WEFT_GROUP_SIZE / weft_gpu_wave_size();
    if (weft_wave() <= last_wave) {
        weft_fetch_earlier(body, scratch, ticket, WEFT_GROUP_SIZE, before);
        if (orders) weft_gpu_fence_device();
        weft_wave_reduce(body, before);
        if (weft_lane() == 0)
            weft_value_copy(body, weft_shared_slot(body, WEFT_FETCHED_SLOTS + weft_wave()), before);
    }
    weft_gpu_barrier();
    weft_value_copy(body, before, weft_shared_slot(body, WEFT_FETCHED_SLOTS));
    for (uint32_t wave = 1; wave < weft_waves(); wave++)
        if (wave <= last_wave)
            body->join(before, weft_shared_slot(body, WEFT_FETCHED_SLOTS + wave));
}

/*
 * Given each wave's total in its last lane, sets `prefix` to the join of all that lies before the
 * wave. With `orders`, fences around the cells put the earlier tiles' accesses before what follows.
 */
static inline void weft_wave_prefix(const weft_body *body, const weft_gpu_launch *launch,
                                    uint64_t ticket, bool orders, const weft_piece *own,
                                    weft_piece *prefix) {
    const uint32_t wave = weft_wave();
    if (weft_lane() == weft_gpu_wave_size() - 1)
        weft_value_copy(body, weft_shared_slot(body, WEFT_WAVE_SLOTS + wave), own);
    weft_gpu_barrier();

    WEFT_VALUE(total);
    WEFT_VALUE(lower_waves);
    weft_value_copy(body, total, weft_shared_slot(body, WEFT_START_SLOT));
    for (uint32_t w = 0; w < weft_waves(); w++) {
        if (w == 0 || w == wave) weft_value_copy(body, lower_waves, total);
        body->join(total, weft_shared_slot(body, WEFT_WAVE_SLOTS + w));
    }
    if (weft_gpu_thread() == 0) {
        if (orders) weft_gpu_fence_device();
        weft_tile_post(body, launch->scratch, ticket, total);
    }
    weft_look_back(body, launch->scratch, ticket, orders, prefix);
    if (weft_gpu_thread() == 0) {
        WEFT_VALUE(through);
        if (orders) weft_gpu_fence_device();
        weft_tile_pass_on(body, launch, ticket, WEFT_GROUP_SIZE, prefix, total, through);
    }
    body->join(prefix, lower_waves);
}

#endif
