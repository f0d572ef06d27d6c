/*
 * The CPU's radix sort. It splits the keys by their leading digit until the parts fit in a cache.
 * Each part then gets a few passes from the low digits up, over only as many leading bits as should
 * tell its keys apart, and any that still tie are sorted again.
 */
#include "algorithms/sorting.h"
#include "base/arithmetic.h"

#include <string.h>
#include <weft/kernel.h>

enum {
    CACHE_LINE = 64,
    SPLIT_BITS = 8,
    SPLIT_PARTS = 1 << SPLIT_BITS,
    CACHED_BYTES = 256 << 10,
    KEYS_PER_THREAD = 1 << 13, /* fewer are not worth waking one for */
    WIDEST_DIGIT = 11,
    SPARE_BITS = 5, /* beyond the log of a part's size, to make ties rare */
    FEW_KEYS = 16,
};

/* Some of the items, which lie in the arrays of `side` and must end in those of side 0. */
typedef struct {
    const weft_sort_arrays *arrays;
    int64_t first, count;
    int side;
    weft_key_span span;
} part;

typedef struct {
    int shift, bits;
} digit;

/* Calls an inline function whose first parameter is the keys' type, which makes that constant. */
#define INTEGER(p, size) \
    ((weft_key_type){(p).arrays->type.kind == WEFT_SIGNED ? WEFT_SIGNED : WEFT_UNSIGNED, size})
#define FOR_KEYS_OF(p, function, ...)                                                           \
    ((p).arrays->type.kind == WEFT_REAL                                                         \
         ? (p).arrays->type.size == 4 ? function((weft_key_type){WEFT_REAL, 4}, p, __VA_ARGS__) \
                                      : function((weft_key_type){WEFT_REAL, 8}, p, __VA_ARGS__) \
     : (p).arrays->type.size == 1 ? function(INTEGER(p, 1), p, __VA_ARGS__)                     \
     : (p).arrays->type.size == 2 ? function(INTEGER(p, 2), p, __VA_ARGS__)                     \
     : (p).arrays->type.size == 4 ? function(INTEGER(p, 4), p, __VA_ARGS__)                     \
                                  : function(INTEGER(p, 8), p, __VA_ARGS__))

static char *keys_of(part p, int side) {
    return p.arrays->keys[side] + (size_t)p.first * p.arrays->type.size;
}

static char *values_of(part p, int side) {
    return p.arrays->value_size ? p.arrays->values[side] + (size_t)p.first * p.arrays->value_size
                                : NULL;
}

static part part_of(part p, int64_t first, int64_t count) {
    p.first += first;
    p.count = count;
    return p;
}

static void change_sides(part *p) {
    memcpy(keys_of(*p, !p->side), keys_of(*p, p->side), (size_t)p->count * p->arrays->type.size);
    if (p->arrays->value_size)
        memcpy(values_of(*p, !p->side), values_of(*p, p->side),
               (size_t)p->count * p->arrays->value_size);
    p->side = !p->side;
}

WEFT_INLINE uint64_t rank_at(weft_key_type type, const char *keys, int64_t i, uint64_t lowest) {
    return weft_key_rank(keys + (size_t)i * type.size, type) - lowest;
}

WEFT_INLINE void count_as(weft_key_type type, part p, digit d, int64_t *counts) {
    const char *keys = keys_of(p, p.side);
    const uint64_t mask = ((uint64_t)1 << d.bits) - 1;
    memset(counts, 0, sizeof *counts << d.bits);
    WEFT_PRAGMA(GCC unroll 4)
    for (int64_t i = 0; i < p.count; i++)
        counts[rank_at(type, keys, i, p.span.lowest) >> d.shift & mask]++;
}

static void count_digits(part p, digit d, int64_t *counts) { FOR_KEYS_OF(p, count_as, d, counts); }

WEFT_INLINE void move_items(weft_key_type type, size_t value_size, part from, part to, digit d,
                            int64_t *places) {
    const char *keys = keys_of(from, from.side), *values = values_of(from, from.side);
    char *new_keys = keys_of(to, !to.side), *new_values = values_of(to, !to.side);
    const uint64_t mask = ((uint64_t)1 << d.bits) - 1;
    WEFT_PRAGMA(GCC unroll 2)
    for (int64_t i = 0; i < from.count; i++) {
        const uint64_t key = weft_bits_at(keys + (size_t)i * type.size, type.size),
                       rank = weft_key_rank(&key, type) - from.span.lowest;
        const size_t place = (size_t)places[rank >> d.shift & mask]++;
        memcpy(new_keys + place * type.size, &key, type.size);
        /* There are more streams than the hardware follows. */
        __builtin_prefetch(new_keys + place * type.size + CACHE_LINE);
        if (value_size) __builtin_prefetch(new_values + place * value_size + CACHE_LINE);
        if (value_size)
            memcpy(new_values + place * value_size, values + (size_t)i * value_size, value_size);
    }
}

WEFT_INLINE void distribute_as(weft_key_type type, part from, part to, digit d, int64_t *places) {
    switch (from.arrays->value_size) {
    case 0: move_items(type, 0, from, to, d, places); break;
    case 4: move_items(type, 4, from, to, d, places); break;
    case 8: move_items(type, 8, from, to, d, places); break;
    default: move_items(type, from.arrays->value_size, from, to, d, places);
    }
}

/* Moves each item to the next place for its digit, on the other side of `to`. */
static void distribute(part from, part to, digit d, int64_t *places) {
    FOR_KEYS_OF(from, distribute_as, to, d, places);
}

/* Each item goes where the count of those before it says, which takes no branch. */
WEFT_INLINE void sort_few_as(weft_key_type type, part p, size_t value_size) {
    const char *keys = keys_of(p, 1);
    uint64_t ranks[FEW_KEYS];
    for (int64_t i = 0; i < p.count; i++) ranks[i] = rank_at(type, keys, i, 0);
    for (int64_t i = 0; i < p.count; i++) {
        size_t place = 0;
        for (int64_t j = 0; j < p.count; j++)
            place += (ranks[j] < ranks[i]) | ((ranks[j] == ranks[i]) & (j < i));
        memcpy(keys_of(p, 0) + place * type.size, keys + (size_t)i * type.size, type.size);
        if (value_size)
            memcpy(values_of(p, 0) + place * value_size, values_of(p, 1) + (size_t)i * value_size,
                   value_size);
    }
}

/* The next key from `i` on that is below the one before it, or the part's size. */
WEFT_INLINE int64_t find_descent(weft_key_type type, part p, int64_t i) {
    const char *keys = keys_of(p, 0);
    WEFT_PRAGMA(GCC unroll 4)
    for (; i < p.count; i++)
        if (rank_at(type, keys, i, 0) < rank_at(type, keys, i - 1, 0)) break;
    return i;
}

/* The keys around the one at `i` that differ from it only below the span's top. */
WEFT_INLINE part ties_around(weft_key_type type, part p, int64_t i) {
    const char *keys = keys_of(p, 0);
    const uint64_t base =
        (rank_at(type, keys, i, p.span.lowest) >> p.span.high << p.span.high) + p.span.lowest;
    int64_t first = i, end = i + 1;
    while (first > 0 && rank_at(type, keys, first - 1, 0) >= base) first--;
    while (end < p.count && !(rank_at(type, keys, end, base) >> p.span.high)) end++;
    return part_of(p, first, end - first);
}

/* Returns with the span's top at the lowest bit that it has sorted by. */
static __attribute__((noinline)) void sort_by_leading_bits(part *p) {
    int64_t places[1 << WIDEST_DIGIT];
    const int size_bits = weft_log2(p->count), bits = p->span.high - p->span.low,
              widest = (int)weft_min(WIDEST_DIGIT, size_bits + 1),
              passes = (int)weft_ceil_div(weft_min(bits, size_bits + SPARE_BITS), widest);
    const int taken = bits <= passes * widest ? bits : size_bits + SPARE_BITS, top = p->span.high;
    p->span.high -= taken;
    digit d = {p->span.high, 0};
    for (int left = passes; left > 0; left--, d.shift += d.bits) {
        d.bits = (top - d.shift) / left;
        count_digits(*p, d, places);
        int64_t most = 0;
        for (int64_t k = 0, next = 0; k < (int64_t)1 << d.bits; k++) {
            most = weft_max(most, places[k]);
            next += places[k];
            places[k] = next - places[k];
        }
        if (most == p->count) continue;
        distribute(*p, *p, d, places);
        p->side = !p->side;
    }
}

// NOLINTBEGIN(misc-no-recursion): each level takes some of a key's bits

static void sort_in_cache(part p) {
    if (p.count <= FEW_KEYS) {
        if (p.side == 0) change_sides(&p);
        FOR_KEYS_OF(p, sort_few_as, p.arrays->value_size);
        return;
    }
    if (p.span.high > p.span.low) sort_by_leading_bits(&p);
    if (p.side == 1) change_sides(&p);
    for (int64_t i = 1;
         p.span.high > p.span.low && (i = FOR_KEYS_OF(p, find_descent, i)) < p.count;) {
        const part ties = FOR_KEYS_OF(p, ties_around, i);
        sort_in_cache(ties);
        i = ties.first + ties.count - p.first;
    }
}

static void sort_part(weft_policy policy, int threads, part p, int64_t *counters);

static part share_of(part p, int64_t share, int64_t shares) {
    const int64_t each = weft_ceil_div(p.count, shares), first = weft_min(p.count, share * each);
    return part_of(p, first, weft_min(each, p.count - first));
}

WEFT_HOST_FOR(count_shares, (s), (int64_t, shares), (part, p), (digit, d), (int64_t *, counters)) {
    count_digits(share_of(p, s, shares), d, counters + s * SPLIT_PARTS);
}

WEFT_HOST_FOR(move_shares, (s), (int64_t, shares), (part, p), (digit, d), (int64_t *, counters)) {
    distribute(share_of(p, s, shares), p, d, counters + s * SPLIT_PARTS);
}

WEFT_HOST_FOR(sort_small_parts, (k), (part, p), (const int64_t *, starts), (int64_t, largest)) {
    int64_t counters[SPLIT_PARTS];
    const int64_t count = starts[k + 1] - starts[k];
    if (count <= largest) sort_part(weft_serial, 1, part_of(p, starts[k], count), counters);
}

static int64_t shares_for(int threads, int64_t count) {
    return weft_max(1, weft_min(threads, count / KEYS_PER_THREAD));
}

static bool is_small(int threads, part p) {
    const int64_t item_size = (int64_t)(p.arrays->type.size + p.arrays->value_size);
    return p.count <= FEW_KEYS ||
           (p.count * item_size <= CACHED_BYTES && shares_for(threads, p.count) == 1);
}

/* Small parts are shared out among the threads, and large ones get them all in turn. */
static void split(weft_policy policy, int threads, part p, int64_t *counters) {
    const int64_t shares = shares_for(threads, p.count);
    const int bits = (int)weft_min(SPLIT_BITS, p.span.high - p.span.low), parts = 1 << bits;
    const digit d = {p.span.high - bits, bits};
    int64_t starts[SPLIT_PARTS + 1] = {0};
    weft_for(policy, weft_range(shares), count_shares, shares, p, d, counters);
    for (int64_t k = 0, next = 0; k < parts; starts[++k] = next)
        for (int64_t *counter = counters + k; counter < counters + shares * SPLIT_PARTS;
             counter += SPLIT_PARTS) {
            next += *counter;
            *counter = next - *counter;
        }
    weft_for(policy, weft_range(shares), move_shares, shares, p, d, counters);
    p.side = !p.side;
    p.span.high = d.shift;
    const int64_t largest = weft_max(2 * (int64_t)KEYS_PER_THREAD, p.count / shares / 2);
    weft_for(weft_with_schedule(policy, WEFT_DYNAMIC), weft_range(parts), sort_small_parts, p,
             starts, largest);
    for (int k = 0; k < parts; k++)
        if (starts[k + 1] - starts[k] > largest)
            sort_part(policy, threads, part_of(p, starts[k], starts[k + 1] - starts[k]), counters);
}

static void sort_part(weft_policy policy, int threads, part p, int64_t *counters) {
    if (is_small(threads, p)) {
        sort_in_cache(p);
        return;
    }
    /* Skewed keys may agree in many more bits. The checks before the sort leave nothing to fail. */
    if (p.span.high > p.span.low)
        weft_survey_keys(policy, p.arrays->type, keys_of(p, p.side), p.count, &p.span);
    if (p.span.high > p.span.low) {
        split(policy, threads, p, counters);
    } else if (p.side == 1) {
        weft_copy(policy, keys_of(p, 0), keys_of(p, 1), (size_t)p.count * p.arrays->type.size);
        weft_copy(policy, values_of(p, 0), values_of(p, 1), (size_t)p.count * p.arrays->value_size);
    }
}

// NOLINTEND(misc-no-recursion)

int64_t weft_cpu_sort_counters(weft_site site, int64_t count) {
    return shares_for(weft_threads_at(site), count) * SPLIT_PARTS;
}

weft_status weft_cpu_sort(weft_policy policy, weft_site site, const weft_sort_arrays *arrays,
                          weft_key_span span, int64_t *counters) {
    const part whole = {arrays, 0, arrays->count, 0, span};
    if (is_small(weft_threads_at(site), whole)) sort_in_cache(whole);
    else split(policy, weft_threads_at(site), whole, counters);
    return WEFT_OK;
}
