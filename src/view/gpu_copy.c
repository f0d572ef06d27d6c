/*
 * Strided copies on a GPU. A team reads a tile in the source's order and writes it in the
 * destination's, by way of scratch. Every tile has one shape, so each thread works out its places
 * in one just once.
 */
#include "base/arithmetic.h"
#include "view/plan.h"

#include <launch.h>
#include <weft/team.h>

enum {
    THREADS = 256,
    ITEMS = 8,
    TILE_UNITS = THREADS * ITEMS,
    TEAMS_PER_PROCESSOR = 12, /* a multiple of however many fit */
    BANKS = 32,
    EDGE_SHIFT = 16, /* of the second of the two axes on which a tile can pass the edge */
};

/* One axis within a tile. */
typedef struct {
    uint32_t size, reciprocal;
    int32_t stride;
    uint32_t slot_stride, edge_weight;
} digit;

/* One axis from tile to tile. */
typedef struct {
    weft_divisor tiles;
    int64_t stride[WEFT_SIDES];
    uint32_t last_shortfall; /* of its last tile, times its edge_weight */
} crossing;

typedef struct {
    int64_t tiles;
    uint32_t units, whole; /* of a tile; and its sizes on those two axes, packed */
    bool reorders;
    int digit_count, crossing_count;
    digit digits[WEFT_SIDES][WEFT_MOST_AXES];
    crossing crossings[WEFT_MOST_AXES];
} tiling;

/* A thread's items, on one side. */
typedef struct {
    int32_t offset[ITEMS];
    uint32_t slot[ITEMS], edge[ITEMS];
} places;

#define EACH_ITEM(k) WEFT_PRAGMA(GCC unroll 8) for (int k = 0; k < ITEMS; k++)

static inline uint32_t skewed(uint32_t slot) { return slot + slot / BANKS; }
static inline uint32_t position_of(weft_team team, int item) {
    return (uint32_t)(weft_team_rank(team) + item * THREADS);
}

static inline places places_on(weft_team team, const tiling *t, weft_side side) {
    places p = {{0}, {0}, {0}};
    uint32_t rest[ITEMS];
    EACH_ITEM(k) rest[k] = position_of(team, k);
    for (int n = 0; n < t->digit_count; n++) {
        const digit *d = &t->digits[side][n];
        EACH_ITEM(k) {
            const uint32_t above = (uint32_t)((uint64_t)rest[k] * d->reciprocal >> 32),
                           own = rest[k] - above * d->size;
            p.offset[k] += (int32_t)own * d->stride;
            p.slot[k] += own * d->slot_stride;
            p.edge[k] += own * d->edge_weight;
            rest[k] = above;
        }
    }
    EACH_ITEM(k) {
        p.slot[k] = skewed(p.slot[k]);
        if (position_of(team, k) >= t->units) p.edge[k] = TILE_UNITS;
    }
    return p;
}

/* Compares both halves at once: one that is too large borrows its half's top bit. */
static inline bool is_inside(uint32_t edge, uint32_t sizes) {
    const uint32_t ones = 1 + (1 << EDGE_SHIFT), tops = ones << (EDGE_SHIFT - 1);
    return ((sizes + tops - ones - edge) & tops) == tops;
}

/* Moves the offsets to a tile's start, and returns its packed sizes. */
static inline uint32_t find_tile(const tiling *t, uint64_t number, int64_t *to, int64_t *from) {
    uint32_t sizes = t->whole;
    for (int n = 0; n < t->crossing_count; n++) {
        const crossing *c = &t->crossings[n];
        const uint64_t index = weft_split(&number, &c->tiles, false);
        *to += (int64_t)index * c->stride[WEFT_TO];
        *from += (int64_t)index * c->stride[WEFT_FROM];
        if (index == c->tiles.divisor - 1) sizes -= c->last_shortfall;
    }
    return sizes;
}

typedef uint64_t widest __attribute__((vector_size(WEFT_WIDEST_UNIT)));

static inline void move(void *to, const void *from, int64_t unit) {
    switch (unit) {
    case 1: *(uint8_t *)to = *(const uint8_t *)from; break;
    case 2: *(uint16_t *)to = *(const uint16_t *)from; break;
    case 4: *(uint32_t *)to = *(const uint32_t *)from; break;
    case 8: *(uint64_t *)to = *(const uint64_t *)from; break;
    default: *(widest *)to = *(const widest *)from;
    }
}

static inline int64_t scratch_for(const tiling *t, int64_t unit) {
    return t->reorders ? skewed(TILE_UNITS) * unit : 0;
}

static inline __attribute__((always_inline)) void
copy_tiles(weft_team team, const tiling *t, char *to, const char *from, int64_t unit) {
    char *slots = weft_team_scratch(team, (size_t)scratch_for(t, unit), (size_t)unit);
    const places in = places_on(team, t, WEFT_FROM), out = places_on(team, t, WEFT_TO);
    for (int64_t tile = weft_team_index(team); tile < t->tiles; tile += weft_team_count(team)) {
        int64_t to_start = 0, from_start = 0;
        const uint32_t sizes = find_tile(t, (uint64_t)tile, &to_start, &from_start);
        const char *source = from + from_start * unit;
        char *destination = to + to_start * unit;
        _Alignas(widest) char held[ITEMS][sizeof(widest)] = {{0}};
        EACH_ITEM(k)
        if (is_inside(in.edge[k], sizes)) move(held[k], source + in.offset[k] * unit, unit);
        if (t->reorders) {
            weft_team_barrier(team);
            EACH_ITEM(k) move(slots + skewed(position_of(team, k)) * unit, held[k], unit);
            weft_team_barrier(team);
            EACH_ITEM(k) move(held[k], slots + out.slot[k] * unit, unit);
        }
        EACH_ITEM(k)
        if (is_inside(out.edge[k], sizes)) move(destination + out.offset[k] * unit, held[k], unit);
    }
}

WEFT_TEAM_FOR(copy_1_byte, team, (tiling, t), (char *, to), (const char *, from)) {
    copy_tiles(team, &t, to, from, 1);
}

WEFT_TEAM_FOR(copy_2_bytes, team, (tiling, t), (char *, to), (const char *, from)) {
    copy_tiles(team, &t, to, from, 2);
}

WEFT_TEAM_FOR(copy_4_bytes, team, (tiling, t), (char *, to), (const char *, from)) {
    copy_tiles(team, &t, to, from, 4);
}

WEFT_TEAM_FOR(copy_8_bytes, team, (tiling, t), (char *, to), (const char *, from)) {
    copy_tiles(team, &t, to, from, 8);
}

WEFT_TEAM_FOR(copy_16_bytes, team, (tiling, t), (char *, to), (const char *, from)) {
    copy_tiles(team, &t, to, from, 16);
}

static void add_crossings(tiling *t, const weft_copy_plan *plan, const int64_t *tile,
                          uint32_t *edge_weights) {
    uint32_t weight = 1;
    for (int a = 0; a < plan->rank; a++) {
        const weft_copy_axis *axis = &plan->axis[a];
        const int64_t tiles = weft_ceil_div(axis->extent, tile[a]),
                      shortfall = tiles * tile[a] - axis->extent;
        edge_weights[a] = shortfall ? weight : 0;
        t->whole += ((uint32_t)tile[a] - 1) * edge_weights[a];
        if (shortfall) weight <<= EDGE_SHIFT;
        t->tiles *= tiles;
        if (tiles < 2) continue;
        t->crossings[t->crossing_count++] =
            (crossing){weft_divisor_of((uint64_t)tiles),
                       {tile[a] * axis->stride[WEFT_TO] / plan->unit,
                        tile[a] * axis->stride[WEFT_FROM] / plan->unit},
                       (uint32_t)shortfall * edge_weights[a]};
    }
}

static tiling tiling_of(const weft_copy_plan *plan) {
    tiling t = {.tiles = 1, .units = 1, .whole = 1 + (1 << EDGE_SHIFT)};
    int64_t tile[WEFT_MOST_AXES];
    uint32_t edge_weights[WEFT_MOST_AXES], slot_strides[WEFT_MOST_AXES];
    int order[WEFT_MOST_AXES];
    weft_plan_tile(plan, TILE_UNITS, tile);
    add_crossings(&t, plan, tile, edge_weights);
    weft_plan_order(plan, WEFT_FROM, order);
    for (int k = 0; k < plan->rank; k++) {
        slot_strides[order[k]] = t.units;
        t.units *= (uint32_t)tile[order[k]];
    }
    for (weft_side side = 0; side < WEFT_SIDES; side++) {
        t.digit_count = 0;
        for (int k = 0, previous = -1; k < plan->rank; k++) {
            const int a = side == WEFT_TO ? k : order[k];
            if (tile[a] == 1) continue;
            t.reorders |= a < previous;
            previous = a;
            t.digits[side][t.digit_count++] =
                (digit){(uint32_t)tile[a], UINT32_MAX / (uint32_t)tile[a] + 1,
                        (int32_t)(plan->axis[a].stride[side] / plan->unit), slot_strides[a],
                        edge_weights[a]};
        }
    }
    return t;
}

weft_status weft_copy_on_gpu(weft_policy policy, int processors, const weft_copy_plan *plan) {
    const tiling t = tiling_of(plan);
    const weft_league league =
        weft_league(weft_min(t.tiles, (int64_t)processors * TEAMS_PER_PROCESSOR),
                    .team_size = THREADS, .scratch = scratch_for(&t, plan->unit));
    void *to = plan->data[WEFT_TO], *from = plan->data[WEFT_FROM];
    switch (plan->unit) {
    case 1: return weft_for(policy, league, copy_1_byte, t, to, from);
    case 2: return weft_for(policy, league, copy_2_bytes, t, to, from);
    case 4: return weft_for(policy, league, copy_4_bytes, t, to, from);
    case 8: return weft_for(policy, league, copy_8_bytes, t, to, from);
    default: return weft_for(policy, league, copy_16_bytes, t, to, from);
    }
}
