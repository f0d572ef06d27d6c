/*
 * A selection in one pass: a scan of counts, by the protocol of chain.h, while the items wait in
 * registers. A tile learns its place only after all earlier ones have read theirs, so it may
 * overwrite them.
 */
#include "wave_chain.h"

typedef struct {
    const weft_body *body, *item_type;
    const weft_selection *plan;
    uint32_t items;
    uint64_t first; /* the index of this wave's first item */
    uint32_t count; /* of its items, which only the range's end cuts short */
    weft_piece *held;
} select_tile;

static uint32_t offset_of(uint32_t k) { return weft_lane() + k * weft_gpu_wave_size(); }

static weft_piece *held_item(const select_tile *tile, uint32_t k) {
    return tile->held + k * ((tile->body->item_size + 3) / 4);
}

/* Past the end it takes the last item again, so that no branch parts the loads. */
static uint32_t clamped(const select_tile *tile, uint32_t k, bool full) {
    return full || offset_of(k) < tile->count ? offset_of(k) : tile->count - 1;
}

/* Returns a bit for each of this lane's items that passes. */
static uint32_t pick_items(const select_tile *tile, bool full) {
    const size_t size = tile->body->item_size;
    const char *from = (const char *)tile->plan->from + tile->first * size;
    uint32_t passed = 0;
#pragma clang loop unroll(full)
    for (uint32_t k = 0; k < tile->items; k++)
        weft_value_copy(tile->item_type, held_item(tile, k), from + clamped(tile, k, full) * size);
#pragma clang loop unroll(full)
    for (uint32_t k = 0; k < tile->items; k++) {
        weft_pick pick = {held_item(tile, k), false};
        tile->body->call(tile->plan, &(int64_t){(int64_t)(tile->first + clamped(tile, k, full))},
                         &pick, true);
        passed |= (uint32_t)(pick.passes && (full || offset_of(k) < tile->count)) << k;
    }
    return passed;
}

/* An item that is already in its place is left alone, since a selector may be reading it. */
static void store_items(const select_tile *tile, uint32_t passed, int64_t before) {
    const weft_selection *plan = tile->plan;
    const size_t size = tile->body->item_size;
    const int64_t room = plan->capacity - before;
    const uint32_t fit = room < 0 ? 0 : room < tile->count ? (uint32_t)room : tile->count;
    char *chosen = (char *)plan->to + (size_t)before * size, *rest = NULL;
    const bool is_in_place = chosen == (const char *)plan->from + tile->first * size;
    if (plan->passing)
        rest = (char *)plan->to + ((size_t)(*plan->passing - before) + tile->first) * size;
    uint32_t earlier = 0;
#pragma clang loop unroll(full)
    for (uint32_t k = 0; k < tile->items; k++) {
        const bool passes = passed >> k & 1;
        const weft_lane_set votes = weft_gpu_vote(passes, weft_whole_wave());
        const uint32_t place = earlier + weft_count_of(weft_below(votes));
        earlier += weft_count_of(votes);
        if (passes && place < fit && !(is_in_place && place == offset_of(k)))
            weft_value_copy(tile->item_type, chosen + place * size, held_item(tile, k));
        if (!passes && rest && offset_of(k) < tile->count)
            weft_value_copy(tile->item_type, rest + (offset_of(k) - place) * size,
                            held_item(tile, k));
    }
}

void weft_gpu_select(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                     const void *arguments, const void *start) {
    const uint64_t ticket =
        weft_tile_begin(body, launch, start, weft_shared_slot(body, WEFT_START_SLOT));
    const uint64_t first = weft_wave_start(launch, ticket, items);
    _Alignas(WEFT_MAX_VALUE_ALIGN) weft_piece held[items * ((body->item_size + 3) / 4)];
    const select_tile tile = {
        body,      &(weft_body){.value_size = body->item_size, .value_align = body->item_align},
        arguments, items,
        first,     weft_wave_count(launch, first, items),
        held};
    const uint32_t passed = tile.count == items * weft_gpu_wave_size() ? pick_items(&tile, true)
                            : tile.count                               ? pick_items(&tile, false)
                                                                       : 0;
    uint32_t sum = (uint32_t)__builtin_popcount(passed);
    for (uint32_t distance = 1; distance < weft_gpu_wave_size(); distance *= 2)
        sum += weft_gpu_shuffle(sum, weft_lane() ^ distance);
    int64_t total = sum, before;
    weft_wave_prefix(body, launch, ticket, tile.plan->to == tile.plan->from, (weft_piece *)&total,
                     (weft_piece *)&before);
    store_items(&tile, passed, before);
}
