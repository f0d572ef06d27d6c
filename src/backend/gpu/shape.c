/* Fits tiles to a box, so that few threads idle and neighbours touch neighbouring memory. */
#include "backend/gpu/shape.h"
#include "base/arithmetic.h"

enum {
    ALIGNMENT = 16,    /* items, to which rows are skewed */
    NARROW_PLANE = 32, /* with fewer items than this for each first index, a wave spans several */
};

typedef struct {
    int64_t threads, rows, columns;
} thread_grid;

typedef struct {
    int64_t width, skew, per_row, tiles;
} tile_choice;

/* Earlier candidates share more of a stencil's neighbours, so a later one must save 1 in 16. */
static void consider(tile_choice *best, thread_grid grid, int64_t width, int64_t skew) {
    if (width > grid.threads) return;
    int64_t per_row = weft_ceil_div(grid.columns, width);
    /* Alignment is worth an extra tile only in a long row. */
    const int64_t spare = (width - grid.columns % width) % width;
    if (skew > spare && per_row < 16) skew = 0;
    per_row += skew > spare;
    const int64_t tiles = per_row * weft_ceil_div(grid.rows, grid.threads / width);
    if (!best->tiles || tiles < best->tiles - best->tiles / 16)
        *best = (tile_choice){width, skew, per_row, tiles};
}

static tile_choice choose_tile(thread_grid grid, int64_t first_column) {
    const int64_t skew = (int64_t)((uint64_t)first_column % ALIGNMENT);
    tile_choice best = {.width = grid.threads};
    consider(&best, grid, 64, skew);
    consider(&best, grid, 32, skew);
    consider(&best, grid, 128, skew);
    consider(&best, grid, grid.threads, skew);
    for (int64_t parts = 1; parts <= 6 && (parts == 1 || grid.columns >= 32 * parts); parts++)
        consider(&best, grid, weft_ceil_div(grid.columns, parts), 0);
    return best;
}

/* A small launch spreads over more threads. */
static int64_t items_per_thread(int64_t count, weft_shape_hints hints) {
    const int64_t per_resident_thread = count / (hints.resident_groups * hints.threads);
    int64_t items = hints.batch;
    while (items > hints.least_items && items / 2 >= per_resident_thread) items /= 2;
    return items;
}

/* The first dimension that is long enough, or else the longest. */
static int walked_dimension(int rank, const int64_t *extent, int64_t items) {
    int longest = 0;
    for (int d = 0; d < rank && extent[longest] < items; d++)
        if (extent[d] > extent[longest]) longest = d;
    return longest;
}

static void shape_box(weft_gpu_launch *launch, int rank, const weft_interval *dim, int64_t count,
                      int64_t items, weft_shape_hints hints) {
    int64_t threads[WEFT_MAX_RANK] = {0}, rows = 1;
    for (int d = 0; d < rank; d++) threads[d] = dim[d].end - dim[d].begin;
    const int walked = walked_dimension(rank, threads, items);
    const int64_t extent = threads[walked];
    const bool adjacent = walked == 0 && count / extent >= NARROW_PLANE;
    if (!adjacent && items == hints.batch)
        items = (items + 1) / 2; /* a whole batch assumes adjacent items */
    threads[walked] = weft_ceil_div(extent, items);
    /* Whole batches, unless there are so few threads that the last one's lack would show. */
    if (threads[walked] <= 4) items = weft_ceil_div(extent, threads[walked]);
    else if (!adjacent && threads[walked] / ALIGNMENT > 16)
        threads[walked] = weft_ceil_div(threads[walked], ALIGNMENT) * ALIGNMENT;

    const int64_t stride = adjacent ? 1 : threads[walked];
    for (int d = 0; d < rank; d++) {
        launch->axis[d] = (weft_axis){dim[d].begin, d == walked ? stride : 0,
                                      weft_divisor_of((uint64_t)threads[d])};
        if (d < rank - 1) rows *= threads[d];
    }
    const tile_choice tile =
        choose_tile((thread_grid){hints.threads, rows, threads[rank - 1]}, dim[rank - 1].begin);
    launch->extent = (uint64_t)extent;
    launch->items = (uint32_t)items;
    launch->tiles = (uint64_t)tile.tiles;
    launch->tiling = (weft_tiling){.width = (uint32_t)tile.width,
                                   .height = (uint32_t)(hints.threads / tile.width),
                                   .width_reciprocal = (uint32_t)weft_ceil_div(1 << 16, tile.width),
                                   .skew = (uint32_t)tile.skew,
                                   .pitch = adjacent ? (uint32_t)items : 1,
                                   .is_adjacent = adjacent,
                                   .is_small = count < 1 << 30,
                                   .stride = stride,
                                   .tiles_per_row = weft_divisor_of((uint64_t)tile.per_row)};
}

void weft_shape(weft_gpu_launch *launch, int rank, const weft_interval *dim, int64_t count,
                weft_shape_hints hints) {
    const int64_t items = items_per_thread(count, hints);
    if (rank > 1 && count > 0) {
        shape_box(launch, rank, dim, count, items, hints);
        return;
    }
    launch->begin = dim[0].begin;
    launch->extent = (uint64_t)count;
    launch->items = (uint32_t)items;
    launch->tiles = (uint64_t)weft_ceil_div(count, items * hints.threads);
}
