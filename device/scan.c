/*
 * A one-pass scan whose joins have a fixed order.
 *
 * A group takes the tile that its ticket names, totals it, and posts the total. What lies before
 * the tile is then three joins, which three waves fetch at once. With W lanes to a wave:
 *   level 0  the earlier tiles of its run of W tiles, each posted by that tile;
 *   level 1  the earlier runs of its batch of W runs, each posted by the run's last tile;
 *   level 2  everything before its batch, posted by the last tile of the batch before.
 * Only level 2 forms a chain, with one link per W * W tiles.
 */
#include "cells.h"

/* The slots of shared memory. The first WAVE_TOTALS + w of them join to the prefix of wave w. */
enum { START, WAVE_TOTALS, LEVELS = WAVE_TOTALS + WEFT_MOST_WAVES, STAGE = WEFT_SHARED_SLOTS };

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
    return weft_shared_slot(tile->body, STAGE + (weft_wave() * tile->items + k) * width + weft_lane());
}

static void *scanned_item(const scan_tile *tile, uint32_t k) {
    return weft_shared_slot(tile->body, STAGE + weft_gpu_thread() * tile->items + k);
}

static uint32_t visited_offset(uint32_t k) { return weft_lane() + k * weft_gpu_wave_size(); }

static bool wave_is_full(const scan_tile *tile) { return tile->count == tile->items * weft_gpu_wave_size(); }

static void run_item(const scan_tile *tile, uint32_t offset, weft_piece *value, bool final) {
    const int64_t index = tile->first + offset;
    tile->body->call(tile->arguments, &index, value, final);
}

/* Past the end it runs the last item again and drops the value, so no branch separates the loads. */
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

/* Each level's cells follow those of the level below. */
static uint64_t *cell_at(const scan_tile *tile, uint32_t level, uint32_t number) {
    const uint32_t tiles = weft_gpu_groups(), runs = tiles / weft_gpu_wave_size();
    return weft_cell(tile->body, tile->launch->scratch, (level > 0 ? tiles : 0) + (level > 1 ? runs : 0) + number);
}

/* Run by the wave whose number is `level`. Leaves that level's join in shared memory. */
static void look_back(const scan_tile *tile, uint32_t level, const weft_piece *total) {
    const weft_body *body = tile->body;
    const uint32_t width = weft_gpu_wave_size(), run = tile->number / width;
    const uint32_t own = level == 0 ? tile->number : level == 1 ? run : run / width;
    const uint32_t earlier = level < 2 ? own % width : own > 0;
    if (weft_gpu_thread() == 0) weft_cell_post(body, cell_at(tile, 0, own), tile->tag, total);

    WEFT_VALUE(value);
    if (weft_lane() < earlier) weft_cell_await(body, cell_at(tile, level, own - earlier + weft_lane()), tile->tag, value);
    else body->identity(value);
    weft_wave_reduce(body, value);
    if (weft_lane() != 0) return;
    weft_value_copy(body, weft_shared_slot(body, LEVELS + level), value);
    if (level == 0 && earlier == width - 1) {
        body->join(value, total);
        weft_cell_post(body, cell_at(tile, 1, run), tile->tag, value);
    }
}

/* Passes on the join of everything up to this tile's end, if it ends a batch or the scan. */
static void pass_on(const scan_tile *tile, const weft_piece *before, const weft_piece *total) {
    const weft_body *body = tile->body;
    const uint32_t batch = weft_gpu_wave_size() * weft_gpu_wave_size(), next = tile->number + 1;
    if (next != weft_gpu_groups() && next % batch != 0) return;
    WEFT_VALUE(through);
    weft_value_copy(body, through, before);
    body->join(through, total);
    if (next == weft_gpu_groups()) weft_deliver(body, tile->launch, through);
    else weft_cell_post(body, cell_at(tile, 2, tile->number / batch), tile->tag, through);
}

/* Only tile 0 reads the start, and the last tile waits for it, so the total may overwrite it. */
static uint64_t begin_tile(const weft_body *body, const weft_gpu_launch *launch, const void *start) {
    if (weft_gpu_thread() == 0) {
        const uint64_t ticket = weft_ticket_draw(launch->scratch);
        weft_ticket_settle(launch->scratch, ticket);
        *weft_shared_ticket() = ticket;
        void *slot = weft_shared_slot(body, START);
        if (weft_ticket_number(ticket) > 0 || launch->start_kind == WEFT_START_IDENTITY) body->identity(slot);
        else if (launch->start_kind == WEFT_START_IN_PARAMETER) weft_value_copy(body, slot, start);
        else weft_value_copy(body, slot, launch->start);
    }
    weft_gpu_barrier();
    return *weft_shared_ticket();
}

void weft_gpu_scan(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                   const void *arguments, const void *start) {
    const uint64_t ticket = begin_tile(body, launch, start);
    const uint32_t number = weft_ticket_number(ticket), wave = weft_wave();
    const uint64_t share = (uint64_t)weft_gpu_wave_size() * items, extent = launch->axis[0].extent.divisor;
    const uint64_t offset = ((launch->first_tile + number) * weft_waves() + wave) * share;
    const uint64_t count = offset >= extent ? 0 : extent - offset < share ? extent - offset : share;
    const scan_tile tile = {body, items, launch, arguments, number, weft_ticket_tag(ticket),
                            (int64_t)((uint64_t)launch->axis[0].begin + offset), (uint32_t)count};

    WEFT_VALUE(own);
    WEFT_VALUE(lower_lanes);
    total_own_items(&tile, own);
    weft_wave_scan(body, own);
    weft_value_shuffle(body, lower_lanes, own, weft_lane() - 1);
    if (weft_lane() == weft_gpu_wave_size() - 1) weft_value_copy(body, weft_shared_slot(body, WAVE_TOTALS + wave), own);
    weft_gpu_barrier();

    WEFT_VALUE(total);
    WEFT_VALUE(lower_waves);
    weft_value_copy(body, total, weft_shared_slot(body, START));
    for (uint32_t w = 0; w < weft_waves(); w++) {
        if (w == 0 || w == wave) weft_value_copy(body, lower_waves, total);
        body->join(total, weft_shared_slot(body, WAVE_TOTALS + w));
    }
    if (wave < WEFT_LOOK_BACK_LEVELS) look_back(&tile, wave, total);
    weft_gpu_barrier();

    WEFT_VALUE(prefix);
    weft_value_copy(body, prefix, weft_shared_slot(body, LEVELS + 2));
    body->join(prefix, weft_shared_slot(body, LEVELS + 1));
    body->join(prefix, weft_shared_slot(body, LEVELS));
    if (weft_gpu_thread() == 0) pass_on(&tile, prefix, total);
    body->join(prefix, lower_waves);
    if (weft_lane() > 0) body->join(prefix, lower_lanes);
    finish_own_items(&tile, prefix);
}
