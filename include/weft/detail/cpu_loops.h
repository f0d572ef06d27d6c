/*
 * The CPU's loops. Each is inlined into a kernel's own function with a constant weft_body.
 *
 * Nothing here asserts that iterations are independent: `omp simd` would make the lanes share a
 * body's local arrays. The compiler vectorises under its own alias checks.
 */
#ifndef WEFT_DETAIL_CPU_LOOPS_H
#define WEFT_DETAIL_CPU_LOOPS_H

#include <weft/detail/descriptor.h>

enum {
    WEFT_LANE_BYTES = 256, /* the most accumulators, per word of a reduction's value */
    WEFT_WIDEST_LANE = 32, /* larger values have enough independent work within themselves */
    WEFT_STRANDS = 4,      /* chains of joins that a scan's block interleaves to hide latency */
};

/* gcc's -O3 would unroll a loop over lanes before it could be vectorised. */
#ifdef __clang__
#define WEFT_UNROLL_ONLY_VECTORS
#define WEFT_KEEP_LOOP
#else
#define WEFT_UNROLL_ONLY_VECTORS WEFT_PRAGMA(GCC unroll 4)
#define WEFT_KEEP_LOOP WEFT_PRAGMA(GCC unroll 1)
#endif

/* A position in a box, which moves in row-major order. */
typedef struct {
    weft_interval dim[WEFT_MAX_RANK];
    int64_t index[WEFT_MAX_RANK + 1]; /* a SIMD kernel finds its active lanes after its indices */
} weft_cursor;

WEFT_INLINE void weft_cursor_seek(weft_cursor *at, int64_t rank, const weft_interval *dim,
                                  int64_t position) {
    WEFT_PRAGMA(GCC unroll 6)
    for (int64_t d = rank - 1; d >= 0; d--) {
        int64_t extent = dim[d].end - dim[d].begin;
        int64_t carry = d > 0 && position >= extent ? position / extent : 0;
        at->dim[d] = dim[d];
        at->index[d] = dim[d].begin + (position - carry * extent);
        position = carry;
    }
}

/* How many of the `wanted` next positions lie in the current row. */
WEFT_INLINE int64_t weft_cursor_run(const weft_cursor *at, int64_t rank, int64_t wanted) {
    int64_t rest = at->dim[rank - 1].end - at->index[rank - 1];
    return rank == 1 || wanted < rest ? wanted : rest;
}

/* Moves on to the next row, if the last index has reached its end. */
WEFT_INLINE void weft_cursor_carry(weft_cursor *at, int64_t rank) {
    WEFT_PRAGMA(GCC unroll 6)
    for (int64_t d = rank - 1; d > 0; d--) {
        if (at->index[d] != at->dim[d].end) return;
        at->index[d] = at->dim[d].begin;
        at->index[d - 1]++;
    }
}

/* Runs the next `count` items, in order. `scalar` keeps the compiler from vectorising them. */
WEFT_INLINE void weft_cursor_visit(weft_cursor *at, const weft_body *body, const void *arguments,
                                   int64_t count, void *partial, bool final, bool scalar) {
    int64_t *last = &at->index[body->rank - 1];
    while (count > 0) {
        int64_t run = weft_cursor_run(at, body->rank, count);
        for (int64_t end = *last + run; *last < end; ++*last) {
            body->call(arguments, at->index, partial, final);
            if (scalar) __asm__ volatile("");
        }
        count -= run;
        weft_cursor_carry(at, body->rank);
    }
}

/*
 * A reduction's accumulators. Values are stored word by word, with the same word of every lane side
 * by side, so that a struct's members vectorise as if each were an array.
 */
typedef struct {
    _Alignas(64) unsigned char word[WEFT_WIDEST_LANE][WEFT_LANE_BYTES];
} weft_lanes;

WEFT_INLINE size_t weft_lane_word(const weft_body *body) {
    return body->value_align < 8 ? body->value_align : 8;
}

/* Two of the widest vectors, or four where the value has an index, whose update takes longer. */
WEFT_INLINE int64_t weft_lane_count(const weft_body *body) {
    return body->head_size ? 32 : body->value_align >= 8 ? 16 : body->value_align == 4 ? 32 : 64;
}

/* Padding is left out where it is known, since a partly used word does not vectorise. */
WEFT_INLINE size_t weft_lane_bytes(const weft_body *body, size_t w) {
    return w == 0 && body->head_size ? body->head_size : weft_lane_word(body);
}

WEFT_INLINE void weft_lane_get(const weft_lanes *lanes, const weft_body *body, int64_t lane,
                               void *value) {
    const size_t word = weft_lane_word(body), words = body->value_size / word;
    WEFT_PRAGMA(GCC unroll 32)
    for (size_t w = 0; w < words; w++) {
        const size_t bytes = weft_lane_bytes(body, w);
        __builtin_memcpy((char *)value + w * word, &lanes->word[w][(size_t)lane * bytes], bytes);
    }
}

WEFT_INLINE void weft_lane_put(weft_lanes *lanes, const weft_body *body, int64_t lane,
                               const void *value) {
    const size_t word = weft_lane_word(body), words = body->value_size / word;
    WEFT_PRAGMA(GCC unroll 32)
    for (size_t w = 0; w < words; w++) {
        const size_t bytes = weft_lane_bytes(body, w);
        __builtin_memcpy(&lanes->word[w][(size_t)lane * bytes], (const char *)value + w * word,
                         bytes);
    }
}

/* The kernel's own function lends the loops their temporaries, since only it knows the type. */
typedef struct {
    void *partial, *left, *right, *strands;
} weft_temporaries;

/* Joins the upper `width` of `2 * width` lanes into the lower. */
WEFT_INLINE void weft_lanes_halve(weft_lanes *lanes, const weft_body *body, int64_t width,
                                  weft_temporaries t) {
    if (2 * width > weft_lane_count(body)) return;
    WEFT_KEEP_LOOP
    for (int64_t lane = 0; lane < width; lane++) {
        weft_lane_get(lanes, body, lane, t.left);
        weft_lane_get(lanes, body, lane + width, t.right);
        body->join(t.left, t.right);
        weft_lane_put(lanes, body, lane, t.left);
    }
}

/* Reduces the next `count` items into t.partial, with one accumulator per lane. */
WEFT_INLINE void weft_reduce_in_lanes(weft_cursor *at, const weft_body *body, const void *arguments,
                                      int64_t count, weft_temporaries t) {
    const int64_t width = weft_lane_count(body);
    int64_t *last = &at->index[body->rank - 1];
    weft_lanes lanes;
    body->identity(t.left);
    for (int64_t lane = 0; lane < width; lane++) weft_lane_put(&lanes, body, lane, t.left);
    do {
        int64_t run = weft_cursor_run(at, body->rank, count);
        count -= run;
        for (; run >= width; run -= width) {
            const int64_t first = *last;
            WEFT_UNROLL_ONLY_VECTORS
            for (int64_t lane = 0; lane < width; lane++) {
                *last = first + lane;
                weft_lane_get(&lanes, body, lane, t.left);
                body->call(arguments, at->index, t.left, true);
                weft_lane_put(&lanes, body, lane, t.left);
            }
            *last = first + width;
        }
        WEFT_PRAGMA(GCC unroll 1)
        for (; run > 0; run--, ++*last) {
            body->call(arguments, at->index, t.partial, true);
            __asm__ volatile("");
        }
        weft_cursor_carry(at, body->rank);
    } while (body->rank > 1 && count > 0);
    weft_lanes_halve(&lanes, body, 32, t);
    weft_lanes_halve(&lanes, body, 16, t);
    weft_lanes_halve(&lanes, body, 8, t);
    weft_lanes_halve(&lanes, body, 4, t);
    weft_lanes_halve(&lanes, body, 2, t);
    weft_lanes_halve(&lanes, body, 1, t);
    weft_lane_get(&lanes, body, 0, t.left);
    body->join(t.partial, t.left);
}

WEFT_INLINE void weft_cpu_for(const weft_body *body, const weft_cpu_task *task,
                              const void *arguments, weft_temporaries t, bool plain) {
    weft_cursor at;
    weft_cursor_seek(&at, body->rank, task->dim, task->first);
    weft_cursor_visit(&at, body, arguments, task->count, t.partial, true, plain);
}

WEFT_INLINE void weft_cpu_reduce(const weft_body *body, const weft_cpu_task *task,
                                 const void *arguments, weft_temporaries t, bool plain) {
    const int64_t block = task->block;
    char *value = task->values;
    weft_cursor at;
    weft_cursor_seek(&at, body->rank, task->dim, task->first);
    for (int64_t left = task->count; left > 0; left -= block, value += body->value_size) {
        int64_t count = left < block ? left : block;
        body->identity(t.partial);
        /* The compiler splits a reduction of integers into lanes by itself. */
        if (plain || body->value_size > WEFT_WIDEST_LANE || (body->exact && !body->head_size))
            weft_cursor_visit(&at, body, arguments, count, t.partial, true, plain);
        else weft_reduce_in_lanes(&at, body, arguments, count, t);
        __builtin_memcpy(value, t.partial, body->value_size);
    }
}

/* An exact join needs no interleaving: it is quick, and the compiler may regroup it. */
WEFT_INLINE int64_t weft_strand_count(bool plain, bool exact, size_t value_size) {
    return plain || exact || value_size > WEFT_WIDEST_LANE ? 1 : WEFT_STRANDS;
}

/* One pass over `count` items, cut into strands. The last strand also takes the remainder. */
WEFT_INLINE void weft_scan_block(const weft_body *body, const void *arguments, int64_t first,
                                 int64_t count, char *values, bool final, weft_temporaries t,
                                 bool plain) {
    const int64_t strands = weft_strand_count(plain, body->exact, body->value_size);
    const int64_t length = count / strands;
    const size_t size = body->value_size;
    char *partial = t.strands;
    WEFT_PRAGMA(GCC unroll 4)
    for (size_t s = 0; s < (size_t)strands; s++) {
        if (final) __builtin_memcpy(partial + s * size, values + s * size, size);
        else body->identity(partial + s * size);
    }
    for (int64_t i = first; i < first + length; i++) {
        WEFT_PRAGMA(GCC unroll 4)
        for (int64_t s = 0; s < strands; s++)
            body->call(arguments, &(int64_t){i + s * length}, partial + (size_t)s * size, final);
        if (plain || strands > 1) __asm__ volatile("");
    }
    const int64_t end = first + count;
    WEFT_PRAGMA(GCC unroll 1)
    for (int64_t i = first + strands * length; i < end; i++)
        body->call(arguments, &i, partial + (size_t)(strands - 1) * size, final);
    WEFT_PRAGMA(GCC unroll 4)
    for (size_t s = 0; s < (size_t)strands; s++)
        __builtin_memcpy(values + s * size, partial + s * size, size);
}

/*
 * The final pass over some items, in one loop with the first pass over those `ahead` of them, so
 * that reading memory overlaps writing it. *value goes in as the one's prefix and out as the
 * other's total. Being another copy of the body, it could round differently, so it serves only
 * exact joins.
 */
WEFT_INLINE void weft_scan_overlapped(const weft_body *body, const void *arguments, int64_t first,
                                      int64_t count, int64_t ahead, void *value,
                                      weft_temporaries t) {
    const int64_t end = first + count;
    __builtin_memcpy(t.left, value, body->value_size);
    body->identity(t.right);
    WEFT_PRAGMA(GCC unroll 4)
    for (int64_t i = first; i < end; i++) {
        body->call(arguments, &(int64_t){i + ahead}, t.right, false);
        body->call(arguments, &i, t.left, true);
    }
    __builtin_memcpy(value, t.right, body->value_size);
}

WEFT_INLINE void weft_cpu_scan(const weft_body *body, const weft_cpu_task *task,
                               const void *arguments, weft_temporaries t, bool plain) {
    const weft_cpu_task own = *task;
    const size_t stride =
        (size_t)weft_strand_count(plain, body->exact, body->value_size) * body->value_size;
    char *values = own.values;
    int64_t first = own.dim[0].begin + own.first;
    if (body->exact && own.ahead) {
        weft_scan_overlapped(body, arguments, first, own.count, own.ahead, values, t);
        return;
    }
    for (int64_t left = own.count, count; left > 0;
         left -= count, first += count, values += stride) {
        count = left < own.block ? left : own.block;
        if (own.final) weft_scan_block(body, arguments, first, count, values, true, t, plain);
        else weft_scan_block(body, arguments, first, count, values, false, t, plain);
    }
}

/*
 * Joins `values` in order onto `start`, or onto the identity. A scan's values become their
 * prefixes. This is compiled once per kernel, so no schedule can change how it rounds.
 */
WEFT_INLINE void weft_cpu_fold(const weft_body *body, void *total, const void *start, char *values,
                               int64_t count, void *partial, void *next) {
    if (start) __builtin_memcpy(partial, start, body->value_size);
    else body->identity(partial);
    for (; count > 0; count--, values += body->value_size) {
        __builtin_memcpy(next, values, body->value_size);
        if (body->pattern == WEFT_PATTERN_SCAN) __builtin_memcpy(values, partial, body->value_size);
        body->join(partial, next);
    }
    __builtin_memcpy(total, partial, body->value_size);
}

#endif
