/* A one-pass scan of small values, which join in registers. Tiles meet as chain.h describes. */
#include "wave_chain.h"

typedef struct {
    const weft_body *body;
    uint32_t items;
    const void *arguments;
    int64_t first;  /* the index of this wave's first item */
    uint32_t count; /* of its items, which only the range's end cuts short */
} scan_tile;

/* Lanes visit items side by side for memory's sake, but each scans a contiguous stretch. */
static void *visited_item(const scan_tile *tile, uint32_t k) {
    const uint32_t width = weft_gpu_wave_size();
    return weft_shared_slot(tile->body, WEFT_SHARED_SLOTS +
                                            (weft_wave() * tile->items + k) * width + weft_lane());
}

static void *scanned_item(const scan_tile *tile, uint32_t k) {
    return weft_shared_slot(tile->body, WEFT_SHARED_SLOTS + weft_gpu_thread() * tile->items + k);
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

void weft_gpu_scan(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                   const void *arguments, const void *start) {
    const uint64_t ticket =
        weft_tile_begin(body, launch, start, weft_shared_slot(body, WEFT_START_SLOT));
    const uint64_t offset = weft_wave_start(launch, ticket, items);
    const scan_tile tile = {body, items, arguments, (int64_t)((uint64_t)launch->begin + offset),
                            weft_wave_count(launch, offset, items)};
    WEFT_VALUE(own);
    WEFT_VALUE(lower_lanes);
    WEFT_VALUE(prefix);
    total_own_items(&tile, own);
    weft_wave_scan(body, own);
    weft_value_shuffle(body, lower_lanes, own, weft_lane() - 1);
    weft_wave_prefix(body, launch, ticket, false, own, prefix);
    if (weft_lane() > 0) body->join(prefix, lower_lanes);
    finish_own_items(&tile, prefix);
}
