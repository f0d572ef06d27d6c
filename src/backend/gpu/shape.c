/* Fits tiles to a box, so that few threads idle and neighbouring threads touch neighbouring memory. */
#include "backend/gpu/shape.h"
#include "base/arithmetic.h"

#include <stdlib.h>
static int tune(const char *name, int fallback) { const char *v = getenv(name); return v ? atoi(v) : fallback; } // TUNE
enum {
    LONGEST_WALK = 16,
    ROUNDS_FOR_LONG_WALKS = 8, /* of resident groups, so that the last round's idle time is small */
    ALIGNMENT = 16,   /* items, to which rows are skewed */
    NARROW_PLANE = 32 /* with fewer items than this per first index, a wave spans several of them */
};

typedef struct {
    int64_t width, skew, per_row, tiles;
} tile_choice;

static tile_choice tiles_of_width(int64_t width, int64_t skew, int64_t columns, int64_t rows) {
    int64_t per_row = weft_ceil_div(columns, width);
    /* Alignment is worth an extra tile only in a long row. */
    const int64_t spare = (width - columns % width) % width;
    if (skew > spare && per_row < 16) skew = 0;
    per_row += skew > spare;
    return (tile_choice){width, skew, per_row, per_row * weft_ceil_div(rows, WEFT_GROUP_SIZE / width)};
}

/* Earlier candidates share more of a stencil's neighbours, so a later one must save 1 tile in 16. */
static void prefer(tile_choice *best, tile_choice candidate) {
    if (candidate.tiles < best->tiles - best->tiles / 16) *best = candidate;
}

static tile_choice choose_tile(int64_t first_column, int64_t columns, int64_t rows) {
    const int64_t skew = (int64_t)((uint64_t)first_column % ALIGNMENT);
    tile_choice best = tiles_of_width(64, skew, columns, rows);
    { char *getenv(const char *); int atoi(const char*); const char *v = getenv("WIDTH"); if (v) return tiles_of_width(atoi(v), skew, columns, rows); } // TUNE
    prefer(&best, tiles_of_width(32, skew, columns, rows));
    prefer(&best, tiles_of_width(128, skew, columns, rows));
    prefer(&best, tiles_of_width(256, skew, columns, rows));
    for (int64_t parts = 1; parts <= 6; parts++) {
        const int64_t width = weft_ceil_div(columns, parts);
        if (width <= WEFT_GROUP_SIZE && (parts == 1 || width >= 32))
            prefer(&best, tiles_of_width(width, 0, columns, rows));
    }
    return best;
}

/* Small launches spread out. In a large box a long walk finds its last plane still in the cache. */
static uint32_t items_per_thread(int rank, int64_t count, weft_shape_hints hints) {
    const int64_t per_resident_thread = count / (hints.resident_groups * WEFT_GROUP_SIZE);
    uint32_t items = hints.batch;
    while (items > hints.least_items && items / 2 >= per_resident_thread) items /= 2;
    while (rank > 1 && items < (uint32_t)tune("WALK", LONGEST_WALK) && per_resident_thread >= (int64_t)2 * items * tune("WR", ROUNDS_FOR_LONG_WALKS)) items *= 2;
    return items;
}

void weft_shape(weft_gpu_launch *launch, int rank, const weft_interval *dim, int64_t count, weft_shape_hints hints) {
    const uint32_t items = items_per_thread(rank, count, hints);
    const int64_t first_extent = count > 0 ? dim[0].end - dim[0].begin : 0;
    launch->axis[0] = (weft_axis){dim[0].begin, {.divisor = (uint64_t)first_extent}};
    launch->items = items;
    if (rank == 1 || count == 0) {
        launch->tiles = (uint64_t)weft_ceil_div(count, (int64_t)items * WEFT_GROUP_SIZE);
        return;
    }
    for (int d = 1; d < rank; d++)
        launch->axis[d] = (weft_axis){dim[d].begin, weft_divisor_of((uint64_t)(dim[d].end - dim[d].begin))};

    const int64_t plane = count / first_extent, columns = dim[rank - 1].end - dim[rank - 1].begin;
    const int64_t slots = weft_ceil_div(first_extent, items), even = weft_ceil_div(first_extent, slots);
    const int64_t walk = slots > 4 ? items : even; /* whole batches, unless the last slot's lack would show */
    const tile_choice tile = choose_tile(dim[rank - 1].begin, columns, slots * (plane / columns));
    const bool narrow = plane < NARROW_PLANE;
    launch->items = (uint32_t)walk;
    launch->tiles = (uint64_t)tile.tiles;
    launch->tiling = (weft_tiling){.width = (uint32_t)tile.width,
                                   .height = (uint32_t)(WEFT_GROUP_SIZE / tile.width),
                                   .width_reciprocal = (uint32_t)weft_ceil_div(1 << 16, tile.width),
                                   .skew = (uint32_t)tile.skew,
 .is_small = count < 1 << 30,
                                   .tiles_per_row = weft_divisor_of((uint64_t)tile.per_row),
                                   .slots = (uint64_t)slots,
                                   .pitch = narrow ? 1 : (uint64_t)walk,
                                   .step = narrow ? (uint64_t)slots : 1};
}
