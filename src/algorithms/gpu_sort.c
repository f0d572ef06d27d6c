/*
 * The GPU's radix sort, from the lowest digit up. In each pass the teams count the digits of their
 * stretches, a scan turns the counts into places, and the teams move their items there. A team
 * first sorts each tile in scratch, so that it writes runs of neighbours.
 */
#include "algorithms/sorting.h"
#include "base/arithmetic.h"

#include <weft/team.h>

enum {
    DIGIT_BITS = 8,
    THREADS = 1 << DIGIT_BITS, /* one for each digit */
    ITEMS = WEFT_SORT_TILE / THREADS,
    MOST_WAVES = THREADS / 32,
    TEAMS_PER_PROCESSOR = 8,
};

#define EACH_ITEM(k) WEFT_PRAGMA(GCC unroll 16) for (uint32_t k = 0; (k) < ITEMS; (k)++)

typedef struct {
    const char *keys, *values;
    char *new_keys, *new_values;
    int64_t count, stretch;
    int64_t *places; /* by digit and then by team; NULL if there is only one tile */
    uint64_t lowest;
    int shift;
    weft_number_kind kind;
    uint32_t value_size, value_unit;
} pass;

#ifdef WEFT_DEVICE_PASS
#include <primitives.h>

WEFT_INLINE uint32_t wave_size(void) { return weft_gpu_wave_size(); }
WEFT_INLINE uint64_t vote(bool condition) { return weft_gpu_vote(condition, weft_whole_wave()); }
WEFT_INLINE void wait_for_wave(void) { weft_gpu_wave_barrier(); }
#define ON_GPU(call) call
#else
WEFT_INLINE uint32_t wave_size(void) { return 1; }
WEFT_INLINE uint64_t vote(bool condition) { return condition; }
WEFT_INLINE void wait_for_wave(void) {}
#define ON_GPU(call) (void)sizeof((call, 0)) /* nothing launches these kernels on the CPU */
#endif

WEFT_INLINE uint64_t load(const void *array, size_t i, size_t size) {
    return size == 1   ? ((const uint8_t *)array)[i]
           : size == 2 ? ((const uint16_t *)array)[i]
           : size == 4 ? ((const uint32_t *)array)[i]
                       : ((const uint64_t *)array)[i];
}

WEFT_INLINE void store(void *array, size_t i, size_t size, uint64_t bits) {
    if (size == 1) ((uint8_t *)array)[i] = (uint8_t)bits;
    else if (size == 2) ((uint16_t *)array)[i] = (uint16_t)bits;
    else if (size == 4) ((uint32_t *)array)[i] = (uint32_t)bits;
    else ((uint64_t *)array)[i] = bits;
}

WEFT_INLINE uint32_t digit_of(const pass *p, uint64_t key, size_t size) {
    const weft_number_kind kind = size < 4 && p->kind != WEFT_SIGNED ? WEFT_UNSIGNED : p->kind;
    const uint64_t rank = weft_key_rank(&key, (weft_key_type){kind, size}) - p->lowest;
    return (size <= 4 ? (uint32_t)rank >> p->shift : (uint32_t)(rank >> p->shift)) % THREADS;
}

WEFT_INLINE int64_t *place_of(weft_team team, const pass *p) {
    return p->places + weft_team_rank(team) * weft_team_count(team) + weft_team_index(team);
}

/* Each wave reads a stretch of the tile. Past its end it reads the last item again. */
typedef struct {
    int64_t first;
    uint32_t count, own; /* the offset of this thread's first item */
} tile;

WEFT_INLINE tile tile_at(weft_team team, const pass *p, int64_t first) {
    const uint32_t thread = (uint32_t)weft_team_rank(team), lane = thread % wave_size();
    return (tile){first, (uint32_t)weft_min(WEFT_SORT_TILE, p->count - first),
                  (thread - lane) * ITEMS + lane};
}

WEFT_INLINE bool has_item(tile t, uint32_t k) { return t.own + k * wave_size() < t.count; }

WEFT_INLINE void load_tile(tile t, const char *array, size_t pitch, size_t size, uint64_t *held) {
    array += (size_t)t.first * pitch;
    if (t.count == WEFT_SORT_TILE)
        EACH_ITEM(k) held[k] = load(array + t.own * pitch + k * wave_size() * pitch, 0, size);
    else EACH_ITEM(k)
    held[k] =
        load(array + (has_item(t, k) ? t.own + k * wave_size() : t.count - 1) * pitch, 0, size);
}

#define EACH_TILE(t, team, p)                                                          \
    for (tile t = tile_at(team, p, weft_team_index(team) * (p)->stretch);              \
         (t).first < weft_min((p)->count, (weft_team_index(team) + 1) * (p)->stretch); \
         (t) = tile_at(team, p, (t).first + WEFT_SORT_TILE))

WEFT_INLINE void count_digits(weft_team team, const pass *p, size_t size) {
    uint32_t *counts = weft_team_scratch(team, THREADS * sizeof *counts, sizeof *counts);
    counts[weft_team_rank(team)] = 0;
    weft_team_barrier(team);
    EACH_TILE(t, team, p) {
        uint64_t keys[ITEMS];
        load_tile(t, p->keys, size, size, keys);
        EACH_ITEM(k)
        if (has_item(t, k))
            __atomic_fetch_add(&counts[digit_of(p, keys[k], size)], 1, __ATOMIC_RELAXED);
    }
    weft_team_barrier(team);
    *place_of(team, p) = counts[weft_team_rank(team)];
}

typedef struct {
    int64_t offsets[THREADS]; /* from a slot to its place in the array, by digit */
    uint16_t counts[MOST_WAVES][THREADS];
    uint64_t slots[]; /* as wide as the keys or the values' units */
} workspace;

/* The lanes of the wave that have the same digit. */
WEFT_INLINE uint64_t peers_by(uint32_t digit) {
    uint64_t peers = vote(true);
    WEFT_PRAGMA(GCC unroll 8)
    for (int bit = 0; bit < DIGIT_BITS; bit++) {
        const bool is_set = digit >> bit & 1;
        peers &= vote(is_set) ^ (is_set ? 0 : UINT64_MAX);
    }
    return peers;
}

/* Finds each item's slot in the sorted tile. Missing items take the last digit, and so stay last.
 */
WEFT_INLINE void find_slots(weft_team team, const pass *p, tile t, workspace *w, int64_t *place,
                            const uint64_t *keys, size_t size, uint32_t *slots) {
    const uint32_t thread = (uint32_t)weft_team_rank(team), waves = THREADS / wave_size();
    const uint64_t lower_lanes = ((uint64_t)1 << thread % wave_size()) - 1;
    uint16_t *counts = w->counts[thread / wave_size()];
    for (uint32_t d = thread % wave_size(); d < THREADS; d += wave_size()) counts[d] = 0;
    EACH_ITEM(k) {
        const uint32_t digit = has_item(t, k) ? digit_of(p, keys[k], size) : THREADS - 1;
        const uint64_t peers = peers_by(digit);
        wait_for_wave();
        const uint32_t rank = counts[digit] + (uint32_t)__builtin_popcountll(peers & lower_lanes);
        wait_for_wave();
        if (peers >> thread % wave_size() == 1) counts[digit] = (uint16_t)(rank + 1);
        slots[k] = rank * THREADS + digit;
    }
    weft_team_barrier(team);
    uint32_t total = 0;
    for (uint32_t wave = 0; wave < waves; wave++) total += w->counts[wave][thread];
    uint32_t next = total;
    weft_team_scan(team, weft_sum_u32, &next, NULL);
    w->offsets[thread] = p->places ? *place - next : 0;
    *place += total;
    for (uint32_t wave = 0; wave < waves; wave++) {
        next += w->counts[wave][thread];
        w->counts[wave][thread] = (uint16_t)(next - w->counts[wave][thread]);
    }
    weft_team_barrier(team);
    EACH_ITEM(k) slots[k] = slots[k] / THREADS + counts[slots[k] % THREADS];
}

/* Values take the keys' route, a unit at a time. */
WEFT_INLINE void move_values(weft_team team, const pass *p, tile t, workspace *w,
                             const uint32_t *routes, size_t unit) {
    for (uint32_t at = 0; at < p->value_size; at += (uint32_t)unit) {
        uint64_t units[ITEMS];
        load_tile(t, p->values + at, p->value_size, unit, units);
        weft_team_barrier(team);
        EACH_ITEM(k) store(w->slots, routes[k] % WEFT_SORT_TILE, unit, units[k]);
        weft_team_barrier(team);
        EACH_ITEM(k) {
            const uint32_t slot = k * THREADS + (uint32_t)weft_team_rank(team);
            if (slot >= t.count) continue;
            const size_t place = (size_t)(w->offsets[routes[k] / WEFT_SORT_TILE] + slot);
            store(p->new_values + at + place * p->value_size, 0, unit, load(w->slots, slot, unit));
        }
    }
}

WEFT_INLINE void move_tile(weft_team team, const pass *p, tile t, workspace *w, int64_t *place,
                           size_t size) {
    uint64_t keys[ITEMS];
    uint32_t routes[ITEMS]; /* the slot that an item goes to, under the digit of one it writes */
    load_tile(t, p->keys, size, size, keys);
    find_slots(team, p, t, w, place, keys, size, routes);
    EACH_ITEM(k) store(w->slots, routes[k], size, keys[k]);
    weft_team_barrier(team);
    EACH_ITEM(k) {
        const uint32_t slot = k * THREADS + (uint32_t)weft_team_rank(team);
        const uint64_t key = load(w->slots, slot, size);
        const uint32_t digit = digit_of(p, key, size);
        if (slot < t.count) store(p->new_keys, (size_t)(w->offsets[digit] + slot), size, key);
        routes[k] += digit * WEFT_SORT_TILE;
    }
    if (p->value_unit == 8) move_values(team, p, t, w, routes, 8);
    else if (p->value_unit == 4) move_values(team, p, t, w, routes, 4);
    else if (p->value_unit == 1) move_values(team, p, t, w, routes, 1);
}

static size_t workspace_bytes(size_t key_size, size_t value_unit) {
    return sizeof(workspace) + WEFT_SORT_TILE * (key_size > value_unit ? key_size : value_unit);
}

static pass following(pass p) {
    return (pass){p.new_keys,   p.new_values, (char *)p.keys, (char *)p.values,     p.count,
                  p.stretch,    p.places,     p.lowest,       p.shift + DIGIT_BITS, p.kind,
                  p.value_size, p.value_unit};
}

/* A single tile needs no counts, and so makes all its passes at once. */
WEFT_INLINE void move_items(weft_team team, pass p, size_t size) {
    workspace *w = weft_team_scratch(team, workspace_bytes(size, p.value_unit), sizeof(int64_t));
    int64_t place = p.places ? *place_of(team, &p) : 0;
    for (;; p = following(p)) {
        EACH_TILE(t, team, &p) move_tile(team, &p, t, w, &place, size);
        if (p.places || p.shift + DIGIT_BITS >= 8 * (int)size) return;
        weft_team_barrier(team);
    }
}

#define DEFINE_KERNELS(size)                                                                       \
    WEFT_TEAM_FOR(count_keys_of_##size, team, (pass, p)) { ON_GPU(count_digits(team, &p, size)); } \
    WEFT_TEAM_FOR(move_keys_of_##size, team, (pass, p)) { ON_GPU(move_items(team, p, size)); }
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
    return status ? status : LAUNCH(move_keys_of, workspace_bytes(size, p->value_unit));
}

static int64_t stretch_for(weft_site site, int64_t count) {
    const int processors = weft_gpu_facts_of(weft_gpu_device_of(site.queue))->processors;
    return weft_ceil_div(count, (int64_t)processors * TEAMS_PER_PROCESSOR * WEFT_SORT_TILE) *
           WEFT_SORT_TILE;
}

int64_t weft_gpu_sort_counters(weft_site site, int64_t count) {
    return weft_ceil_div(count, stretch_for(site, count)) * THREADS;
}

static uint32_t unit_of(const weft_sort_arrays *a) {
    const uintptr_t both = a->value_size | (uintptr_t)a->values[0];
    return !a->value_size ? 0 : both % 8 == 0 ? 8 : both % 4 == 0 ? 4 : 1;
}

weft_status weft_gpu_sort(weft_policy policy, weft_site site, const weft_sort_arrays *a,
                          weft_key_span span, int64_t *counters) {
    pass p = {a->keys[0],
              a->values[0],
              a->keys[1],
              a->values[1],
              a->count,
              stretch_for(site, a->count),
              a->count > WEFT_SORT_TILE ? counters : NULL,
              span.lowest,
              span.low,
              a->type.kind,
              (uint32_t)a->value_size,
              unit_of(a)};
    weft_status status = WEFT_OK;
    for (; p.shift < span.high && !status; p = following(p))
        if (p.places || p.shift == 0) status = run_pass(policy, &p, a->type.size);
    if (status || p.keys == a->keys[0]) return status;
    status = weft_copy(policy, p.new_keys, p.keys, (size_t)a->count * a->type.size);
    return status ? status
                  : weft_copy(policy, p.new_values, p.values, (size_t)a->count * a->value_size);
}
