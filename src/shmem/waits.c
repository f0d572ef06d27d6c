#include "shmem/waits.h"
#include "shmem/state.h"

#include <inttypes.h>
#include <stdio.h>

static void check(const weft_shmem_watch *w) {
    if (w->comparison < SHMEM_CMP_LT || w->comparison > SHMEM_CMP_GE)
        weft_shmem_die(w->call, "cmp is %d, which is not a SHMEM_CMP constant", w->comparison);
    weft_shmem_in_pe(w->call, weft_node.pe, w->variables, weft_shmem_bytes(w->count, w->type.size),
                     false);
}

WEFT_INLINE uint64_t load(const void *variable, size_t size) {
    return size == 2   ? __atomic_load_n((const uint16_t *)variable, __ATOMIC_ACQUIRE)
           : size == 4 ? __atomic_load_n((const uint32_t *)variable, __ATOMIC_ACQUIRE)
                       : __atomic_load_n((const uint64_t *)variable, __ATOMIC_ACQUIRE);
}

WEFT_INLINE bool satisfies(uint64_t bits, int comparison, uint64_t other, uint64_t sign) {
    return comparison >> (((bits ^ sign) > (other ^ sign)) + ((bits ^ sign) >= (other ^ sign))) & 1;
}

WEFT_INLINE size_t seek_sized(const weft_shmem_watch w, size_t size, size_t at, size_t end,
                              bool outcome) {
    const uint64_t sign = weft_sign_of(w.type);
    for (; at < end; at++)
        if ((!w.is_excluded || !w.is_excluded[at]) &&
            satisfies(load((const char *)w.variables + at * size, size), w.comparison,
                      weft_bits_at((const char *)w.values + at * w.step * size, size),
                      sign) == outcome)
            break;
    return at;
}

/* The first variable of the set, from `at`, whose comparison has that outcome; or `end`. */
static size_t seek(const weft_shmem_watch *w, size_t at, size_t end, bool outcome) {
    return w->type.size == 2   ? seek_sized(*w, 2, at, end, outcome)
           : w->type.size == 4 ? seek_sized(*w, 4, at, end, outcome)
                               : seek_sized(*w, 8, at, end, outcome);
}

static size_t first_in_set(const weft_shmem_watch *w) {
    size_t at = 0;
    while (at < w->count && w->is_excluded && w->is_excluded[at]) at++;
    return at;
}

static const char *spell(char text[static 24], uint64_t bits, weft_key_type type) {
    const bool is_negative = bits & weft_sign_of(type);
    sprintf(text, "%s%" PRIu64, is_negative ? "-" : "",
            is_negative ? 2 * weft_sign_of(type) - bits : bits);
    return text;
}

static __attribute__((cold)) void report(const weft_shmem_watch *w, size_t at, int64_t seconds) {
    static const char *const signs[] = {"", "<", "==", "<=", ">", "!=", ">="};
    const size_t size = w->type.size;
    const void *variable = (const char *)w->variables + at * size;
    char now[24], wanted[24], index[64] = "";
    if (w->count > 1) sprintf(index, " (element %zu of %zu)", at, w->count);
    weft_shmem_say(
        w->call, "has waited %" PRId64 " s for %p%s, which is %s, to be %s %s", seconds, variable,
        index, spell(now, load(variable, size), w->type), signs[w->comparison],
        spell(wanted, weft_bits_at((const char *)w->values + at * w->step * size, size), w->type));
}

/* After a poll that failed at that variable. Returns whether to poll again. */
static bool persists(const weft_shmem_watch *w, size_t at, weft_shmem_wait *wait) {
    if (!w->blocks) weft_give_way();
    else if (weft_shmem_rest(wait)) report(w, at, wait->seconds);
    return w->blocks;
}

int weft_shmem_one(const weft_shmem_watch *w, uint64_t *seen) {
    check(w);
    const uint64_t other = weft_bits_at(w->values, w->type.size), sign = weft_sign_of(w->type);
    uint64_t bits;
    for (weft_shmem_wait wait = {0};
         !satisfies(bits = load(w->variables, w->type.size), w->comparison, other, sign);)
        if (!persists(w, 0, &wait)) return 0;
    if (seen) *seen = bits;
    return 1;
}

int weft_shmem_all(const weft_shmem_watch *w) {
    check(w);
    weft_shmem_wait wait = {0};
    for (size_t at = 0, next; (next = seek(w, at, w->count, false)) < w->count; at = next) {
        if (next != at) wait = (weft_shmem_wait){0};
        if (!persists(w, next, &wait)) return 0;
    }
    return 1;
}

/* Successive calls must come to every variable that is ready, however they are interleaved. */
static size_t random_below(size_t count) {
    static _Thread_local uint64_t state;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (size_t)((__uint128_t)state * count >> 64);
}

size_t weft_shmem_any(const weft_shmem_watch *w) {
    check(w);
    const size_t first = first_in_set(w), middle = first + random_below(w->count - first);
    for (weft_shmem_wait wait = {0}; first < w->count;) {
        const size_t late = seek(w, middle, w->count, true);
        if (late < w->count) return late;
        const size_t early = seek(w, first, middle, true);
        if (early < middle) return early;
        if (!persists(w, first, &wait)) break;
    }
    return SIZE_MAX;
}

size_t weft_shmem_some(const weft_shmem_watch *w, size_t *indices) {
    check(w);
    const size_t first = first_in_set(w);
    size_t found = 0;
    for (weft_shmem_wait wait = {0}; first < w->count;) {
        for (size_t at = first; (at = seek(w, at, w->count, true)) < w->count;)
            indices[found++] = at++;
        if (found || !persists(w, first, &wait)) break;
    }
    return found;
}
