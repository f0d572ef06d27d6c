/*
 * The GPU's radix sort, from the lowest digit up. A pass counts the digits in each stretch of
 * tiles, scans the counts into places, and moves each tile's items there. A tile is first sorted in
 * scratch, so that it writes runs. Neighbouring tiles run at once, so the cache joins their runs.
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
    BATCH = 8,                /* of values, whose loads overlap */
    LONGEST_STRETCH_LOG2 = 4, /* so that its counts fit in 16 bits */
    STRETCHES_PER_PROCESSOR = 4,
};

#define EACH(k, count) WEFT_PRAGMA(GCC unroll 16) for (uint32_t k = 0; (k) < (count); (k)++)

/* Nothing launches these kernels on the CPU, which lacks the lanes that they use. */
#ifdef WEFT_DEVICE_PASS
#define ON_GPU(call) call
#else
#define ON_GPU(call) (false ? call : (void)0)
#endif

typedef struct {
    const char *keys, *values;
    char *new_keys, *new_values;
    int64_t count, tiles, stretches;
    int64_t *places;   /* by digit and then by stretch; NULL if there is only one tile */
    uint16_t *earlier; /* by tile and then by digit: the count in its stretch's earlier tiles */
    uint64_t lowest;
    int shift, stretch_log2;
    bool is_real;
    size_t value_size, value_unit;
} pass;

WEFT_INLINE uint64_t load(const void *array, size_t i, size_t size) {
    return weft_bits_at((const char *)array + i * size, size);
}

WEFT_INLINE void store(void *array, size_t i, size_t size, uint64_t bits) {
    if (size == 1) ((uint8_t *)array)[i] = (uint8_t)bits;
    else if (size == 2) ((uint16_t *)array)[i] = (uint16_t)bits;
    else if (size == 4) ((uint32_t *)array)[i] = (uint32_t)bits;
    else ((uint64_t *)array)[i] = bits;
}

WEFT_INLINE uint32_t digit_of(const pass *p, uint64_t key, weft_key_type type) {
    const uint64_t rank =
        (weft_key_rank(&key, type) - p->lowest) & UINT64_MAX >> (64 - 8 * type.size);
    return (type.size <= 4 ? (uint32_t)rank >> p->shift : (uint32_t)(rank >> p->shift)) % THREADS;
}

/* A signed key needs no case of its own: `lowest` has its sign bit flipped instead. */
WEFT_INLINE void find_digits(const pass *p, const uint64_t *keys, size_t size, uint32_t *digits) {
    if (size >= 4 && p->is_real) {
        EACH(k, ITEMS) digits[k] = digit_of(p, keys[k], (weft_key_type){WEFT_REAL, size});
    } else {
        EACH(k, ITEMS) digits[k] = digit_of(p, keys[k], (weft_key_type){WEFT_UNSIGNED, size});
    }
}

typedef struct {
    int64_t first;
    int count, thread;
    int own; /* the offset of this thread's first item; each wave has a run of them */
} tile;

WEFT_INLINE tile tile_of(weft_team team, const pass *p, int64_t number) {
    /* Adding this zero keeps LLVM from saving every item's offsets for the group's next team. */
    const int thread = weft_team_rank(team) + (int)(number >> 62), lane = (int)weft_lane();
    const int64_t first = number * WEFT_SORT_TILE;
    return (tile){first, (int)weft_min(WEFT_SORT_TILE, p->count - first), thread,
                  (thread - lane) * ITEMS + lane};
}

WEFT_INLINE int offset_of(uint32_t item) { return (int)(item * weft_gpu_wave_size()); }

/* Missing items take the last digit, and so stay last. */
WEFT_INLINE void hide_missing(tile t, uint32_t *digits) {
    if (t.count == WEFT_SORT_TILE) return;
    EACH(k, ITEMS) digits[k] = offset_of(k) < t.count - t.own ? digits[k] : THREADS - 1;
}

WEFT_INLINE void load_tile(const pass *p, tile t, size_t size, uint64_t *keys, uint32_t *digits) {
    const char *own = p->keys + (size_t)(t.first + t.own) * size;
    if (t.count == WEFT_SORT_TILE) {
        EACH(k, ITEMS) keys[k] = load(own, (size_t)offset_of(k), size);
    } else {
        EACH(k, ITEMS)
        keys[k] = offset_of(k) < t.count - t.own ? load(own, (size_t)offset_of(k), size) : 0;
    }
    find_digits(p, keys, size, digits);
    hide_missing(t, digits);
}

/* Missing items count too, which moves nothing, since they come last of all. */
WEFT_INLINE void count_digits(weft_team team, const pass *p, size_t size) {
    weft_gpu_must_fit(4, THREADS);
    uint32_t *counts = weft_team_scratch(team, THREADS * sizeof *counts, sizeof *counts);
    const int64_t stretch = weft_team_index(team), digit = weft_team_rank(team),
                  end = weft_min(p->tiles, (stretch + 1) << p->stretch_log2);
    counts[digit] = 0;
    for (int64_t number = stretch << p->stretch_log2; number < end; number++) {
        uint64_t keys[ITEMS];
        uint32_t digits[ITEMS];
        load_tile(p, tile_of(team, p, number), size, keys, digits);
        weft_team_barrier(team);
        p->earlier[number * THREADS + digit] = (uint16_t)counts[digit];
        weft_team_barrier(team);
        EACH(k, ITEMS) __atomic_fetch_add(&counts[digits[k]], 1, __ATOMIC_RELAXED);
    }
    weft_team_barrier(team);
    p->places[digit * p->stretches + stretch] = counts[digit];
}

typedef struct {
    int64_t offsets[THREADS]; /* from a slot to its place in the array, by digit */
    uint16_t counts[MOST_WAVES][THREADS];
    uint64_t slots[]; /* the tile's keys, and then any values' routes */
} workspace;

/* A slot's route is the offset in the tile that its item came from, above its digit. */
WEFT_INLINE uint32_t *routes_in(workspace *w, size_t size) {
    return (uint32_t *)w->slots + WEFT_SORT_TILE * size / sizeof(uint32_t);
}

static size_t workspace_bytes(const pass *p, size_t size) {
    return sizeof(workspace) + WEFT_SORT_TILE * (size + (p->value_size ? sizeof(uint32_t) : 0));
}

/* An item's rank is the number of its wave's earlier items that share its digit. */
WEFT_INLINE void rank_in_wave(uint16_t *counts, const uint32_t *digits, uint32_t *ranks) {
    for (uint32_t d = 0; d < THREADS; d += weft_gpu_wave_size()) counts[d + weft_lane()] = 0;
    EACH(k, ITEMS) {
        const weft_lane_set peers = weft_gpu_match_byte(digits[k]);
        weft_gpu_wave_barrier();
        ranks[k] = counts[digits[k]] + weft_count_of(weft_below(peers));
        weft_gpu_wave_barrier();
        if (weft_highest(peers) == weft_lane()) counts[digits[k]] = (uint16_t)(ranks[k] + 1);
    }
}

/* Turns the waves' counts of this thread's digit into their first slots, and returns the first. */
WEFT_INLINE uint32_t allot_slots(weft_team team, workspace *w) {
    const uint32_t digit = (uint32_t)weft_team_rank(team), waves = THREADS / weft_gpu_wave_size();
    uint32_t first = 0;
    for (uint32_t wave = 0; wave < waves; wave++) first += w->counts[wave][digit];
    weft_team_scan(team, weft_sum_u32, &first, NULL);
    for (uint32_t wave = 0, slot = first; wave < waves; wave++) {
        slot += w->counts[wave][digit];
        w->counts[wave][digit] = (uint16_t)(slot - w->counts[wave][digit]);
    }
    return first;
}

/* The keys wait in the slots while they are ranked, since registers would not hold both. */
WEFT_INLINE void sort_tile(weft_team team, const pass *p, tile t, workspace *w, size_t size) {
    const int64_t number = weft_team_index(team),
                  place = p->places
                              ? p->places[t.thread * p->stretches + (number >> p->stretch_log2)] +
                                    p->earlier[number * THREADS + t.thread]
                              : 0;
    uint16_t *counts = w->counts[(uint32_t)t.thread / weft_gpu_wave_size()];
    char *own_slots = (char *)w->slots + (size_t)t.thread * size;
    uint64_t keys[ITEMS];
    uint32_t digits[ITEMS], ranks[ITEMS];
    load_tile(p, t, size, keys, digits);
    EACH(k, ITEMS) store(own_slots, (size_t)k * THREADS, size, keys[k]);
    rank_in_wave(counts, digits, ranks);
    weft_team_barrier(team);
    const uint32_t first_slot = allot_slots(team, w);
    w->offsets[t.thread] = p->places ? place - first_slot : 0;
    EACH(k, ITEMS) keys[k] = load(own_slots, (size_t)k * THREADS, size);
    weft_team_barrier(team);
    find_digits(p, keys, size, digits);
    hide_missing(t, digits);
    EACH(k, ITEMS) store(w->slots, ranks[k] += counts[digits[k]], size, keys[k]);
    if (!p->value_size) return;
    EACH(k, ITEMS)
    routes_in(w, size)[ranks[k]] = (uint32_t)(t.own + offset_of(k)) * THREADS + digits[k];
}

/* The reads are scattered, but only over a tile, which the cache holds. */
WEFT_INLINE void move_values(const pass *p, tile t, workspace *w, size_t size, size_t unit) {
    const char *from = p->values + (size_t)t.first * p->value_size;
    size_t at = 0;
    WEFT_PRAGMA(GCC unroll 1)
    for (int first = t.thread; first < t.count;) {
        uint32_t routes[BATCH];
        uint64_t held[BATCH];
        EACH(k, BATCH) {
            const int slot = first + (int)k * THREADS;
            routes[k] = routes_in(w, size)[slot < t.count ? slot : first];
            held[k] = load(from + at + routes[k] / THREADS * p->value_size, 0, unit);
        }
        EACH(k, BATCH) {
            const int slot = first + (int)k * THREADS;
            const size_t place = (size_t)(w->offsets[routes[k] % THREADS] + slot);
            if (slot < t.count) store(p->new_values + at + place * p->value_size, 0, unit, held[k]);
        }
        at = at + unit < p->value_size ? at + unit : 0;
        first += at ? 0 : BATCH * THREADS;
    }
}

WEFT_INLINE void move_tile(weft_team team, const pass *p, size_t size) {
    weft_gpu_must_fit(3, THREADS);
    workspace *w = weft_team_scratch(team, workspace_bytes(p, size), sizeof(int64_t));
    const tile t = tile_of(team, p, weft_team_index(team));
    sort_tile(team, p, t, w, size);
    weft_team_barrier(team);
    uint64_t keys[ITEMS];
    uint32_t digits[ITEMS];
    EACH(k, ITEMS)
    keys[k] = load((char *)w->slots + (size_t)t.thread * size, (size_t)k * THREADS, size);
    find_digits(p, keys, size, digits);
    char *to = p->new_keys + (size_t)t.thread * size;
    EACH(k, ITEMS) {
        const size_t place = (size_t)w->offsets[digits[k]] + (size_t)k * THREADS;
        if ((int)k * THREADS < t.count - t.thread) store(to, place, size, keys[k]);
    }
    if (p->value_unit == 8) move_values(p, t, w, size, 8);
    else if (p->value_unit == 4) move_values(p, t, w, size, 4);
    else if (p->value_unit == 1) move_values(p, t, w, size, 1);
}

#define DEFINE_KERNELS(size)                                                                       \
    WEFT_TEAM_FOR(count_keys_of_##size, team, (pass, p)) { ON_GPU(count_digits(team, &p, size)); } \
    WEFT_TEAM_FOR(move_keys_of_##size, team, (pass, p)) { ON_GPU(move_tile(team, &p, size)); }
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
#define LAUNCH(kernel, league)                              \
    (size == 1   ? weft_for(policy, league, kernel##_1, *p) \
     : size == 2 ? weft_for(policy, league, kernel##_2, *p) \
     : size == 4 ? weft_for(policy, league, kernel##_4, *p) \
                 : weft_for(policy, league, kernel##_8, *p))
    const weft_league counters = weft_league(p->stretches, .team_size = THREADS,
                                             .scratch = THREADS * sizeof(uint32_t)),
                      movers = weft_league(p->tiles, .team_size = THREADS,
                                           .scratch = (int64_t)workspace_bytes(p, size));
    weft_status status = p->places ? LAUNCH(count_keys_of, counters) : WEFT_OK;
    if (!status && p->places)
        status =
            weft_scan(policy, weft_range(p->stretches * THREADS), place_digits, NULL, p->places);
    return status ? status : LAUNCH(move_keys_of, movers);
}

static pass pass_over(weft_site site, int64_t count) {
    const int64_t processors = weft_gpu_facts_of(weft_gpu_device_of(site.queue))->processors;
    pass p = {.count = count, .tiles = weft_ceil_div(count, WEFT_SORT_TILE)};
    while (p.stretch_log2 < LONGEST_STRETCH_LOG2 && p.tiles > processors * STRETCHES_PER_PROCESSOR
                                                                  << p.stretch_log2)
        p.stretch_log2++;
    p.stretches = weft_ceil_div(p.tiles, (int64_t)1 << p.stretch_log2);
    return p;
}

int64_t weft_gpu_sort_counters(weft_site site, int64_t count) {
    const pass p = pass_over(site, count);
    return p.stretches * THREADS +
           p.tiles * (int64_t)(THREADS * sizeof *p.earlier / sizeof *p.places);
}

static size_t unit_of(const weft_sort_arrays *a) {
    const uintptr_t both = a->value_size | (uintptr_t)a->values[0];
    return !a->value_size ? 0 : both % 8 == 0 ? 8 : both % 4 == 0 ? 4 : 1;
}

weft_status weft_gpu_sort(weft_policy policy, weft_site site, const weft_sort_arrays *a,
                          weft_key_span span, int64_t *counters) {
    pass p = pass_over(site, a->count);
    p.places = p.tiles > 1 ? counters : NULL;
    p.earlier = (uint16_t *)(counters + p.stretches * THREADS);
    p.lowest = span.lowest ^ weft_sign_of(a->type);
    p.is_real = a->type.kind == WEFT_REAL;
    p.value_size = a->value_size;
    p.value_unit = unit_of(a);
    weft_status status = WEFT_OK;
    int side = 0;
    for (p.shift = span.low; p.shift < span.high && !status; p.shift += DIGIT_BITS) {
        p.keys = a->keys[side];
        p.values = a->values[side];
        side = !side;
        p.new_keys = a->keys[side];
        p.new_values = a->values[side];
        status = run_pass(policy, &p, a->type.size);
    }
    if (status || side == 0) return status;
    status = weft_copy(policy, a->keys[0], a->keys[1], (size_t)a->count * a->type.size);
    return status ? status
                  : weft_copy(policy, a->values[0], a->values[1], (size_t)a->count * a->value_size);
}
