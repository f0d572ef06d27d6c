/* Checks a sort, finds which bits of its keys matter, and lends it spare memory. */
#include "algorithms/arrays.h"
#include "algorithms/sorting.h"
#include "base/arithmetic.h"
#include "base/error.h"

#include <weft/kernel.h>

/* Keys that fit get a survey of 32 bits, which vectorises far better. */
#define DEFINE_SURVEYING(bits)                                                            \
    typedef struct {                                                                      \
        uint##bits##_t lowest, highest, changes, descents;                                \
    } survey_##bits;                                                                      \
    static void start_##bits(survey_##bits *s) {                                          \
        *s = (survey_##bits){.lowest = UINT##bits##_MAX};                                 \
    }                                                                                     \
    static void join_##bits(survey_##bits *s, const survey_##bits *other) {               \
        *s = (survey_##bits){other->lowest < s->lowest ? other->lowest : s->lowest,       \
                             other->highest > s->highest ? other->highest : s->highest,   \
                             s->changes | other->changes, s->descents | other->descents}; \
    }                                                                                     \
    WEFT_REDUCER(surveying_##bits, survey_##bits, start_##bits, join_##bits)
DEFINE_SURVEYING(32);
DEFINE_SURVEYING(64);

/* Each item is a pair of neighbours. `sign` turns an unsigned key's rank into a signed one's. */
#define DEFINE_SURVEY(name, type, kind, bits)                                                     \
    WEFT_REDUCE(name, (i), (surveying_##bits, s), (const type *, keys), (uint##bits##_t, sign)) { \
        const weft_key_type key_type = {kind, sizeof(type)};                                      \
        const uint##bits##_t a = (uint##bits##_t)weft_key_rank(keys + i, key_type) ^ sign,        \
                             b = (uint##bits##_t)weft_key_rank(keys + i + 1, key_type) ^ sign;    \
        join_##bits(s, &(survey_##bits){a < b ? a : b, a < b ? b : a, a ^ b, a > b});             \
    }
DEFINE_SURVEY(survey_1_byte, uint8_t, WEFT_UNSIGNED, 32)
DEFINE_SURVEY(survey_2_bytes, uint16_t, WEFT_UNSIGNED, 32)
DEFINE_SURVEY(survey_4_bytes, uint32_t, WEFT_UNSIGNED, 32)
DEFINE_SURVEY(survey_8_bytes, uint64_t, WEFT_UNSIGNED, 64)
DEFINE_SURVEY(survey_floats, float, WEFT_REAL, 32)
DEFINE_SURVEY(survey_doubles, double, WEFT_REAL, 64)

static weft_status take_survey(weft_policy policy, weft_key_type type, const void *keys,
                               int64_t count, survey_64 *wide) {
#define RUN(kernel, s) \
    weft_reduce(policy, weft_range(count - 1), kernel, s, keys, weft_sign_of(type))
    if (type.size == 8)
        return type.kind == WEFT_REAL ? RUN(survey_doubles, wide) : RUN(survey_8_bytes, wide);
    survey_32 s = {.descents = 0};
    const weft_status status = type.kind == WEFT_REAL ? RUN(survey_floats, &s)
                               : type.size == 4       ? RUN(survey_4_bytes, &s)
                               : type.size == 2       ? RUN(survey_2_bytes, &s)
                                                      : RUN(survey_1_byte, &s);
    *wide = (survey_64){s.lowest, s.highest, s.changes, s.descents};
    return status;
}

weft_status weft_survey_keys(weft_policy policy, weft_key_type type, const void *keys,
                             int64_t count, weft_key_span *span) {
    survey_64 s;
    const weft_status status = take_survey(policy, type, keys, count, &s);
    *span = status || !s.descents ? (weft_key_span){0, 0, 0}
                                  : (weft_key_span){s.lowest, __builtin_ctzll(s.changes),
                                                    64 - __builtin_clzll(s.highest - s.lowest)};
    return status;
}

static weft_status check(weft_site site, const weft_sort_arrays *a) {
    weft_status status = weft_check_array(site, "the keys", a->keys[0], a->count, a->type.size);
    if (!status && a->value_size)
        status = weft_check_array(site, "the values", a->values[0], a->count, a->value_size);
    if (status || !weft_overlap(a->keys[0], (size_t)a->count * a->type.size, a->values[0],
                                (size_t)a->count * a->value_size))
        return status;
    return weft_fail(WEFT_BAD_ARGUMENT, "the keys overlap the values; give each its own array");
}

static size_t room_for(int64_t count, size_t size) {
    return ((size_t)count * size + WEFT_MAX_VALUE_ALIGN - 1) & -(size_t)WEFT_MAX_VALUE_ALIGN;
}

/* All memory is found before any key moves, so a sort that lacks it changes nothing. */
static weft_status sort_span(weft_policy policy, weft_site site, const weft_sort_arrays *a,
                             weft_key_span span) {
    const size_t keys = room_for(a->count, a->type.size),
                 values = room_for(a->count, a->value_size);
    const int64_t counters =
        (site.queue ? weft_gpu_sort_counters : weft_cpu_sort_counters)(site, a->count);
    const size_t bytes = keys + values + room_for(counters, sizeof(int64_t));
    int64_t on_stack[1024];
    const bool allocates = site.queue || bytes > sizeof on_stack;
    char *spare =
        allocates ? weft_alloc_uninitialized(policy, WEFT_DEVICE, "a sort's spare memory", bytes)
                  : (char *)on_stack;
    if (!spare) return WEFT_OUT_OF_MEMORY;
    weft_sort_arrays lent = *a;
    lent.keys[1] = spare;
    lent.values[1] = spare + keys;
    const weft_status status = (site.queue ? weft_gpu_sort : weft_cpu_sort)(
        policy, site, &lent, span, (int64_t *)(spare + keys + values));
    return allocates ? weft_free_after(status, spare) : status;
}

weft_status weft_sort_bytes(weft_policy policy, weft_key_type type, void *keys, void *values,
                            size_t value_size, int64_t count) {
    weft_sort_arrays arrays = {type, value_size, {keys}, {values}, count};
    weft_site site;
    weft_status status = weft_site_for(&policy, &site);
    if (!status) status = check(site, &arrays);
    if (status) return weft_refuse_to(status, "sort", NULL);
    if (count < 2) return WEFT_OK;
    weft_key_span span = {0, 0, 8 * (int)type.size};
    if (site.backend == WEFT_OPENMP && count <= WEFT_SORT_TILE) policy.backend = WEFT_SERIAL;
    if (!site.queue || count > WEFT_SORT_TILE)
        status = weft_survey_keys(policy, type, keys, count, &span);
    return status || span.low == span.high ? status : sort_span(policy, site, &arrays, span);
}
