/*
 * The GPU's radix sort, from the lowest digit up. In each pass the teams count the digits of their
 * stretches, a scan turns the counts into places, and the teams move their items there. A team
 * first sorts each tile in scratch, so that it writes runs of neighbours.
 */
#include "algorithms/sorting.h"
#include "base/arithmetic.h"

#include <lanes.h>
#include <weft/team.h>

enum {
    DIGIT_BITS = 8,
    THREADS = 1 << DIGIT_BITS, /* one for each digit */
    ITEMS = WEFT_SORT_TILE / THREADS,
    MOST_WAVES = THREADS / 32,
    BATCH = 8, /* of values, whose loads overlap */
    TEAMS_PER_PROCESSOR = 8,
};

#define EACH_ITEM(k) WEFT_PRAGMA(GCC unroll 16) for (uint32_t k = 0; (k) < ITEMS; (k)++)

typedef struct {
    char *keys[2], *values[2];
    int64_t count, stretch;
    int64_t *places; /* by digit and then by team; NULL if there is only one tile */
    uint64_t lowest;
    int side, shift; /* where the items are, and where their digit is */
    bool is_real;
    size_t value_size, value_unit;
} pass;

/* Nothing launches these kernels on the CPU, which lacks the lanes that they use. */
#ifdef WEFT_DEVICE_PASS
#define ON_GPU(call) call
#else
#define ON_GPU(call) (void)sizeof((call, 0))
#endif

WEFT_INLINE uint64_t load(const void *array, size_t i, size_t size) {
    return weft_bits_at((const char *)array + i * size, size);
}

WEFT_INLINE void store(void *array, size_t i, size_t size, uint64_t bits) {
    if (size == 1) ((uint8_t *)array)[i] = (uint8_t)bits;
    else if (size == 2) ((uint16_t *)array)[i] = (uint16_t)bits;
    else if (size == 4) ((uint32_t *)array)[i] = (uint32_t)bits;
    else ((uint64_t *)array)[i] = bits;
}

WEFT_INLINE uint32_t digit_of(const pass *p, int shift, uint64_t key, weft_key_type type) {
    const uint64_t rank =
        (weft_key_rank(&key, type) - p->lowest) & UINT64_MAX >> (64 - 8 * type.size);
    return (type.size <= 4 ? (uint32_t)rank >> shift : (uint32_t)(rank >> shift)) % THREADS;
}

/* A signed key needs no case of its own: `lowest` has its sign bit flipped instead. */
WEFT_INLINE void find_digits(const pass *p, int shift, const uint64_t *keys, size_t size,
                             uint32_t *digits) {
    if (size >= 4 && p->is_real)
        EACH_ITEM(k) digits[k] = digit_of(p, shift, keys[k], (weft_key_type){WEFT_REAL, size});
    else EACH_ITEM(k) digits[k] = digit_of(p, shift, keys[k], (weft_key_type){WEFT_UNSIGNED, size});
}

WEFT_INLINE int64_t *place_of(weft_team team, const pass *p) {
    return p->places + weft_team_rank(team) * weft_team_count(team) + weft_team_index(team);
}

typedef struct {
    int side, shift;
    int64_t first;
    uint32_t count, own; /* the offset of this thread's first item; each wave has a stretch */
} tile;

WEFT_INLINE tile tile_at(weft_team team, const pass *p, int64_t first) {
    return (tile){p->side, p->shift, first, (uint32_t)weft_min(WEFT_SORT_TILE, p->count - first),
                  ((uint32_t)weft_team_rank(team) - weft_lane()) * ITEMS + weft_lane()};
}

WEFT_INLINE tile first_tile(weft_team team, const pass *p) {
    return tile_at(team, p, weft_team_index(team) * p->stretch);
}

WEFT_INLINE bool advance(weft_team team, const pass *p, tile *t) {
    *t = tile_at(team, p, t->first + WEFT_SORT_TILE);
    return t->first < weft_min(p->count, (weft_team_index(team) + 1) * p->stretch);
}

WEFT_INLINE bool has_item(tile t, uint32_t k) {
    return (int32_t)(k * weft_gpu_wave_size()) < (int32_t)(t.count - t.own);
}

WEFT_INLINE void load_keys(const pass *p, tile t, size_t size, uint64_t *keys) {
    const char *own = p->keys[t.side] + ((size_t)t.first + t.own) * size;
    EACH_ITEM(k) keys[k] = has_item(t, k) ? load(own, (size_t)k * weft_gpu_wave_size(), size) : 0;
}

WEFT_INLINE void count_digits(weft_team team, const pass *p, size_t size) {
    weft_gpu_must_fit(4, THREADS);
    uint32_t *counts = weft_team_scratch(team, THREADS * sizeof *counts, sizeof *counts);
    counts[weft_team_rank(team)] = 0;
    weft_team_barrier(team);
    tile t = first_tile(team, p);
    do {
        uint64_t keys[ITEMS];
        uint32_t digits[ITEMS];
        load_keys(p, t, size, keys);
        find_digits(p, t.shift, keys, size, digits);
        EACH_ITEM(k)
        if (has_item(t, k)) __atomic_fetch_add(&counts[digits[k]], 1, __ATOMIC_RELAXED);
    } while (advance(team, p, &t));
    weft_team_barrier(team);
    *place_of(team, p) = counts[weft_team_rank(team)];
}

typedef struct {
    int64_t offsets[THREADS]; /* from a slot to its place in the array, by digit */
    uint16_t counts[MOST_WAVES][THREADS];
    uint64_t slots[]; /* the tile's keys, and then any values' routes */
} workspace;

/* A slot's route is the offset in the tile that its item came from, under its digit. */
WEFT_INLINE uint32_t *routes_in(workspace *w, size_t size) {
    return (uint32_t *)w->slots + WEFT_SORT_TILE * size / sizeof(uint32_t);
}

static size_t workspace_bytes(const pass *p, size_t size) {
    return sizeof(workspace) + WEFT_SORT_TILE * (size + (p->value_size ? sizeof(uint32_t) : 0));
}

/* Puts above each digit the number of the wave's earlier items that share it. */
WEFT_INLINE void rank_in_wave(uint16_t *counts, uint32_t *digits) {
    for (uint32_t d = 0; d < THREADS; d += weft_gpu_wave_size()) counts[d + weft_lane()] = 0;
    EACH_ITEM(k) {
        const weft_lane_set peers = weft_gpu_match_byte(digits[k]);
        weft_gpu_wave_barrier();
        const uint32_t rank = counts[digits[k]] + weft_count_of(weft_below(peers));
        weft_gpu_wave_barrier();
        if ((peers ^ weft_below(peers)) == weft_own_lane())
            counts[digits[k]] = (uint16_t)(rank + 1);
        digits[k] += rank * THREADS;
    }
}

/* Turns the waves' counts of this thread's digit into their first slots. */
WEFT_INLINE void allot_slots(weft_team team, const pass *p, workspace *w, int64_t *next_place) {
    const uint32_t digit = (uint32_t)weft_team_rank(team), waves = THREADS / weft_gpu_wave_size();
    uint32_t total = 0;
    for (uint32_t wave = 0; wave < waves; wave++) total += w->counts[wave][digit];
    uint32_t slot = total;
    weft_team_scan(team, weft_sum_u32, &slot, NULL);
    w->offsets[digit] = p->places ? *next_place - slot : 0;
    *next_place += total;
    for (uint32_t wave = 0; wave < waves; wave++) {
        slot += w->counts[wave][digit];
        w->counts[wave][digit] = (uint16_t)(slot - w->counts[wave][digit]);
    }
}

/* The reads are scattered, but only over a tile, which the cache holds. */
WEFT_INLINE void move_values(weft_team team, const pass *p, tile t, workspace *w, size_t size,
                             size_t unit) {
    const char *from = p->values[t.side] + (size_t)t.first * p->value_size;
    WEFT_PRAGMA(GCC unroll 1)
    for (uint32_t first = (uint32_t)weft_team_rank(team); first < t.count; first += BATCH * THREADS)
        WEFT_PRAGMA(GCC unroll 1)
    for (size_t at = 0; at < p->value_size; at += unit) {
        uint64_t held[BATCH];
        const uint32_t *routes = routes_in(w, size) + first;
        for (uint32_t k = 0; k < BATCH; k++) {
            const size_t origin = routes[(size_t)k * THREADS] / THREADS;
            held[k] = load(from + at + (origin < t.count ? origin : 0) * p->value_size, 0, unit);
        }
        for (uint32_t k = 0, slot = first; k < BATCH && slot < t.count; k++, slot += THREADS) {
            const int64_t place = w->offsets[routes[(size_t)k * THREADS] % THREADS] + slot;
            store(p->values[!t.side] + at + (size_t)place * p->value_size, 0, unit, held[k]);
        }
    }
}

/* Missing items take the last digit, and so stay last. */
WEFT_INLINE void move_tile(weft_team team, const pass *p, tile t, workspace *w, int64_t *next_place,
                           size_t size) {
    const int thread = weft_team_rank(team);
    uint16_t *counts = w->counts[(uint32_t)thread / weft_gpu_wave_size()];
    uint64_t keys[ITEMS];
    uint32_t digits[ITEMS];
    load_keys(p, t, size, keys);
    find_digits(p, t.shift, keys, size, digits);
    if (t.count < WEFT_SORT_TILE) EACH_ITEM(k) if (!has_item(t, k)) digits[k] = THREADS - 1;
    rank_in_wave(counts, digits);
    weft_team_barrier(team);
    allot_slots(team, p, w, next_place);
    load_keys(p, t, size, keys); /* again, from the cache, since they would not fit in registers */
    weft_team_barrier(team);
    EACH_ITEM(k) {
        const uint32_t digit = digits[k] % THREADS, slot = digits[k] / THREADS + counts[digit];
        store(w->slots, slot, size, keys[k]);
        if (p->value_size)
            routes_in(w, size)[slot] = (t.own + k * weft_gpu_wave_size()) * THREADS + digit;
    }
    weft_team_barrier(team);
    EACH_ITEM(k)
    keys[k] = load((char *)w->slots + (size_t)thread * size, (size_t)k * THREADS, size);
    find_digits(p, t.shift, keys, size, digits);
    char *to = p->keys[!t.side] + (size_t)thread * size;
    EACH_ITEM(k)
    if ((int)(k * THREADS) < (int)t.count - thread)
        store(to, (size_t)w->offsets[digits[k]] + (size_t)k * THREADS, size, keys[k]);
    if (p->value_unit == 8) move_values(team, p, t, w, size, 8);
    else if (p->value_unit == 4) move_values(team, p, t, w, size, 4);
    else if (p->value_unit == 1) move_values(team, p, t, w, size, 1);
}

/* A single tile needs no counts, and so makes all its passes at once. */
WEFT_INLINE bool next_pass(weft_team team, tile *t, size_t size) {
    weft_team_barrier(team);
    t->side = !t->side;
    return (t->shift += DIGIT_BITS) < 8 * (int)size;
}

WEFT_INLINE void move_items(weft_team team, const pass *p, size_t size) {
    weft_gpu_must_fit(size < 8 ? 4 : 3, THREADS);
    workspace *w = weft_team_scratch(team, workspace_bytes(p, size), sizeof(int64_t));
    int64_t next_place = p->places ? *place_of(team, p) : 0;
    tile t = first_tile(team, p);
    do move_tile(team, p, t, w, &next_place, size);
    while (p->places ? advance(team, p, &t) : next_pass(team, &t, size));
}

#define DEFINE_KERNELS(size)                                                                       \
    WEFT_TEAM_FOR(count_keys_of_##size, team, (pass, p)) { ON_GPU(count_digits(team, &p, size)); } \
    WEFT_TEAM_FOR(move_keys_of_##size, team, (pass, p)) { ON_GPU(move_items(team, &p, size)); }
DEFINE_KERNELS(1)
DEFINE_KERNELS(2)
DEFINE_KERNELS(4)
DEFINE_KERNELS(8)

WEFT_SCAN(place_digits, (i), (weft_sum_i64, sum, final), (int64_t *, places)) {
    const int64_t count = places[i];
    if (final) places[i] = *sum;
    *sum += count;
}

static weft_status run_pass(weft_policy policy, const pass *p, size_t size) {
#define LAUNCH(kernel, bytes)                                                                  \
    (league.scratch = (int64_t)(bytes), size == 1   ? weft_for(policy, league, kernel##_1, *p) \
                                        : size == 2 ? weft_for(policy, league, kernel##_2, *p) \
                                        : size == 4 ? weft_for(policy, league, kernel##_4, *p) \
                                                    : weft_for(policy, league, kernel##_8, *p))
    const int64_t teams = weft_ceil_div(p->count, p->stretch);
    weft_league league = weft_league(teams, .team_size = THREADS);
    weft_status status = p->places ? LAUNCH(count_keys_of, THREADS * sizeof(uint32_t)) : WEFT_OK;
    if (!status && p->places)
        status = weft_scan(policy, weft_range(teams * THREADS), place_digits, NULL, p->places);
    return status ? status : LAUNCH(move_keys_of, workspace_bytes(p, size));
}

static int64_t stretch_for(weft_site site, int64_t count) {
    const int processors = weft_gpu_facts_of(weft_gpu_device_of(site.queue))->processors;
    return weft_ceil_div(count, (int64_t)processors * TEAMS_PER_PROCESSOR * WEFT_SORT_TILE) *
           WEFT_SORT_TILE;
}

int64_t weft_gpu_sort_counters(weft_site site, int64_t count) {
    return weft_ceil_div(count, stretch_for(site, count)) * THREADS;
}

static size_t unit_of(const weft_sort_arrays *a) {
    const uintptr_t both = a->value_size | (uintptr_t)a->values[0];
    return !a->value_size ? 0 : both % 8 == 0 ? 8 : both % 4 == 0 ? 4 : 1;
}

weft_status weft_gpu_sort(weft_policy policy, weft_site site, const weft_sort_arrays *a,
                          weft_key_span span, int64_t *counters) {
    pass p = {.keys = {a->keys[0], a->keys[1]},
              .values = {a->values[0], a->values[1]},
              .count = a->count,
              .stretch = stretch_for(site, a->count),
              .places = a->count > WEFT_SORT_TILE ? counters : NULL,
              .lowest = span.lowest ^ weft_sign_of(a->type),
              .is_real = a->type.kind == WEFT_REAL,
              .value_size = a->value_size,
              .value_unit = unit_of(a)};
    weft_status status = WEFT_OK;
    for (p.shift = span.low; p.shift < span.high && !status;
         p.shift += DIGIT_BITS, p.side = !p.side)
        if (p.places || p.shift == 0) status = run_pass(policy, &p, a->type.size);
    if (status || p.side == 0) return status;
    status = weft_copy(policy, p.keys[0], p.keys[1], (size_t)a->count * a->type.size);
    return status ? status
                  : weft_copy(policy, p.values[0], p.values[1], (size_t)a->count * a->value_size);
}
