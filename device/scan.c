/*
 * A one-pass scan whose joins have a fixed order.
 *
 * A group takes the tile that its ticket names, totals it, and posts the total. Tiles form batches,
 * as many to a batch as a group has threads. Everything before a tile is then the join of what its
 * threads fetch at once: the total of all earlier batches, posted by the last tile of the batch
 * before, and the totals of the earlier tiles of its own batch.
 */
#include "cells.h"

/* The slots of shared memory. START and the next w of them join to the prefix of wave w. */
enum {
    START = 0,
    WAVE_TOTALS = 1,
    FETCHED = WAVE_TOTALS + WEFT_MOST_WAVES,
    STAGE = WEFT_SHARED_SLOTS,
    BATCH = WEFT_GROUP_SIZE
};

typedef struct {
    const weft_body *body;
    uint32_t items;
    const weft_gpu_launch *launch;
    const void *arguments;
    uint32_t number, tag;
    int64_t first;  /* the index of this wave's first item */
    uint32_t count; /* of its items, which only the range's end cuts short */
} scan_tile;

/* Lanes visit items side by side for memory's sake, but each scans a contiguous stretch. */
static void *visited_item(const scan_tile *tile, uint32_t k) {
    const uint32_t width = weft_gpu_wave_size();
    return weft_shared_slot(tile->body,
                            STAGE + (weft_wave() * tile->items + k) * width + weft_lane());
}

static void *scanned_item(const scan_tile *tile, uint32_t k) {
    return weft_shared_slot(tile->body, STAGE + weft_gpu_thread() * tile->items + k);
}

static uint32_t visited_offset(uint32_t k) { return weft_lane() + k * weft_gpu_wave_size(); }

static bool wave_is_full(const scan_tile *tile) {
    return tile->count == tile->items * weft_gpu_wave_size();
}

static void run_item(const scan_tile *tile, uint32_t offset, weft_piece *value, bool final) {
    const int64_t index = tile->first + offset;
    tile->body->call(tile->arguments, &index, value, final);
}

/* Past the end it runs the last item again and drops the value, so no branch parts the loads. */
static void stage_items(const scan_tile *tile, bool full) {
    const weft_body *body = tile->body;
    WEFT_VALUE(value);
#pragma clang loop unroll(full)
    for (uint32_t k = 0; k < tile->items; k++) {
        const bool inside = full || visited_offset(k) < tile->count;
        body->identity(value);
        run_item(tile, inside ? visited_offset(k) : tile->count - 1, value, false);
        if (!inside) body->identity(value);
        weft_value_copy(body, visited_item(tile, k), value);
        weft_gpu_item_end();
    }
}

/* The first pass: the join of this thread's stretch. */
static void total_own_items(const scan_tile *tile, weft_piece *own) {
    const weft_body *body = tile->body;
    body->identity(own);
    if (tile->items == 1) {
        if (weft_lane() < tile->count) run_item(tile, weft_lane(), own, false);
        return;
    }
    if (tile->count == 0) return;
    if (wave_is_full(tile)) stage_items(tile, true);
    else stage_items(tile, false);
    weft_gpu_wave_barrier();
#pragma clang loop unroll(full)
    for (uint32_t k = 0; k < tile->items; k++) body->join(own, scanned_item(tile, k));
}

/* The final pass, given the join of everything before this thread's stretch. */
static void finish_own_items(const scan_tile *tile, weft_piece *prefix) {
    const weft_body *body = tile->body;
    if (tile->items == 1) {
        if (weft_lane() < tile->count) run_item(tile, weft_lane(), prefix, true);
        return;
    }
    if (tile->count == 0) return;
    WEFT_VALUE(value);
#pragma clang loop unroll(full)
    for (uint32_t k = 0; k < tile->items; k++) {
        weft_value_copy(body, value, scanned_item(tile, k));
        weft_value_copy(body, scanned_item(tile, k), prefix);
        body->join(prefix, value);
    }
    weft_gpu_wave_barrier();
    if (wave_is_full(tile)) {
#pragma clang loop unroll(full)
        for (uint32_t k = 0; k < tile->items; k++) {
            weft_value_copy(body, value, visited_item(tile, k));
            run_item(tile, visited_offset(k), value, true);
            weft_gpu_item_end();
        }
        return;
    }
#pragma clang loop unroll(disable)
    for (uint32_t k = 0; visited_offset(k) < tile->count; k++) {
        weft_value_copy(body, value, visited_item(tile, k));
        run_item(tile, visited_offset(k), value, true);
    }
}

static uint64_t *tile_cell(const scan_tile *tile, uint32_t number) {
    return weft_cell(tile->body, tile->launch->scratch, number);
}

static uint64_t *batch_cell(const scan_tile *tile, uint32_t batch) {
    return tile_cell(tile, weft_gpu_groups() + batch);
}

/* Sets `before` to the join of all earlier tiles. */
static void look_back(const scan_tile *tile, weft_piece *before) {
    const weft_body *body = tile->body;
    const uint32_t thread = weft_gpu_thread(), batch = tile->number / BATCH,
                   earlier = tile->number % BATCH;
    const uint32_t last_wave = earlier / weft_gpu_wave_size();
    if (weft_wave() <= last_wave) {
        const uint64_t *cell =
            thread == 0 ? batch_cell(tile, batch - 1) : tile_cell(tile, batch * BATCH + thread - 1);
        if (thread == 0 ? batch > 0 : thread <= earlier)
            weft_cell_await(body, cell, tile->tag, before);
        else body->identity(before);
        weft_wave_reduce(body, before);
        if (weft_lane() == 0)
            weft_value_copy(body, weft_shared_slot(body, FETCHED + weft_wave()), before);
    }
    weft_gpu_barrier();
    weft_value_copy(body, before, weft_shared_slot(body, FETCHED));
    for (uint32_t wave = 1; wave < weft_waves(); wave++)
        if (wave <= last_wave) body->join(before, weft_shared_slot(body, FETCHED + wave));
}

/* Passes on the join of everything up to this tile's end, if it ends a batch or the scan. */
static void pass_on(const scan_tile *tile, const weft_piece *before, const weft_piece *total) {
    const weft_body *body = tile->body;
    const bool is_last = tile->number + 1 == weft_gpu_groups();
    if (!is_last && (tile->number + 1) % BATCH != 0) return;
    WEFT_VALUE(through);
    weft_value_copy(body, through, before);
    body->join(through, total);
    if (is_last) weft_deliver(body, tile->launch, through);
    else weft_cell_post(body, batch_cell(tile, tile->number / BATCH), tile->tag, through);
}

/* Only tile 0 reads the start, and the last tile waits for it, so the total may overwrite it. */
static uint64_t begin_tile(const weft_body *body, const weft_gpu_launch *launch,
                           const void *start) {
    if (weft_gpu_thread() == 0) {
        const uint64_t ticket = weft_ticket_draw(launch->scratch);
        weft_ticket_settle(launch->scratch, ticket);
        *weft_shared_ticket() = ticket;
        void *slot = weft_shared_slot(body, START);
        if (weft_ticket_number(ticket) > 0 || launch->start_kind == WEFT_START_IDENTITY)
            body->identity(slot);
        else if (launch->start_kind == WEFT_START_IN_PARAMETER) weft_value_copy(body, slot, start);
        else weft_value_copy(body, slot, launch->start);
    }
    weft_gpu_barrier();
    return *weft_shared_ticket();
}

void weft_gpu_scan(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                   const void *arguments, const void *start) {
    weft_announce(launch);
    const uint64_t ticket = begin_tile(body, launch, start);
    const uint32_t number = weft_ticket_number(ticket), wave = weft_wave();
    const uint64_t share = (uint64_t)weft_gpu_wave_size() * items, extent = launch->extent;
    const uint64_t offset = ((launch->first_tile + number) * weft_waves() + wave) * share;
    const uint64_t count = offset >= extent ? 0 : extent - offset < share ? extent - offset : share;
    const scan_tile tile = {body,
                            items,
                            launch,
                            arguments,
                            number,
                            weft_ticket_tag(ticket),
                            (int64_t)((uint64_t)launch->begin + offset),
                            (uint32_t)count};

    WEFT_VALUE(own);
    WEFT_VALUE(lower_lanes);
    total_own_items(&tile, own);
    weft_wave_scan(body, own);
    weft_value_shuffle(body, lower_lanes, own, weft_lane() - 1);
    if (weft_lane() == weft_gpu_wave_size() - 1)
        weft_value_copy(body, weft_shared_slot(body, WAVE_TOTALS + wave), own);
    weft_gpu_barrier();

    WEFT_VALUE(total);
    WEFT_VALUE(lower_waves);
    weft_value_copy(body, total, weft_shared_slot(body, START));
    for (uint32_t w = 0; w < weft_waves(); w++) {
        if (w == 0 || w == wave) weft_value_copy(body, lower_waves, total);
        body->join(total, weft_shared_slot(body, WAVE_TOTALS + w));
    }
    if (weft_gpu_thread() == 0) weft_cell_post(body, tile_cell(&tile, number), tile.tag, total);

    WEFT_VALUE(prefix);
    look_back(&tile, prefix);
    if (weft_gpu_thread() == 0) pass_on(&tile, prefix, total);
    body->join(prefix, lower_waves);
    if (weft_lane() > 0) body->join(prefix, lower_lanes);
    finish_own_items(&tile, prefix);
}
