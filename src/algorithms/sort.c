/* Checks a sort, finds which bits of its keys matter, and lends it spare memory. */
#include "algorithms/arrays.h"
#include "algorithms/sorting.h"
#include "base/arithmetic.h"
#include "base/error.h"

#include <weft/kernel.h>

typedef struct {
    uint64_t lowest, highest, changes, descents;
} survey;

static void start_survey(survey *s) { *s = (survey){.lowest = UINT64_MAX}; }

static void join_surveys(survey *s, const survey *other) {
    *s = (survey){other->lowest < s->lowest ? other->lowest : s->lowest,
                  other->highest > s->highest ? other->highest : s->highest,
                  s->changes | other->changes, s->descents | other->descents};
}

WEFT_REDUCER(surveying, survey, start_survey, join_surveys);

WEFT_INLINE void survey_pair(survey *s, const char *keys, int64_t i, weft_key_type type) {
    const uint64_t a = weft_key_rank(keys + (size_t)i * type.size, type),
                   b = weft_key_rank(keys + (size_t)(i + 1) * type.size, type);
    join_surveys(s, &(survey){a < b ? a : b, a < b ? b : a, a ^ b, a > b});
}

#define DEFINE_SURVEY(name, size, kind)                                                       \
    WEFT_REDUCE(name, (i), (surveying, s), (const void *, keys), (bool, is_signed)) {         \
        survey_pair(s, __builtin_assume_aligned(keys, size), i, (weft_key_type){kind, size}); \
    }
DEFINE_SURVEY(survey_1_byte, 1, is_signed ? WEFT_SIGNED : WEFT_UNSIGNED)
DEFINE_SURVEY(survey_2_bytes, 2, is_signed ? WEFT_SIGNED : WEFT_UNSIGNED)
DEFINE_SURVEY(survey_4_bytes, 4, is_signed ? WEFT_SIGNED : WEFT_UNSIGNED)
DEFINE_SURVEY(survey_8_bytes, 8, is_signed ? WEFT_SIGNED : WEFT_UNSIGNED)
DEFINE_SURVEY(survey_floats, 4, WEFT_REAL)
DEFINE_SURVEY(survey_doubles, 8, WEFT_REAL)

static weft_status take_survey(weft_policy policy, weft_key_type type, const void *keys,
                               int64_t count, survey *s) {
#define RUN(kernel) \
    weft_reduce(policy, weft_range(count - 1), kernel, s, keys, type.kind == WEFT_SIGNED)
    if (type.kind == WEFT_REAL) return type.size == 4 ? RUN(survey_floats) : RUN(survey_doubles);
    switch (type.size) {
    case 1: return RUN(survey_1_byte);
    case 2: return RUN(survey_2_bytes);
    case 4: return RUN(survey_4_bytes);
    default: return RUN(survey_8_bytes);
    }
}

weft_status weft_survey_keys(weft_policy policy, weft_key_type type, const void *keys,
                             int64_t count, weft_key_span *span) {
    survey s;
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
    if (status || !weft_arrays_overlap(a->keys[0], (size_t)a->count * a->type.size, a->values[0],
                                       (size_t)a->count * a->value_size))
        return status;
    return weft_fail(WEFT_BAD_ARGUMENT, "the keys overlap the values; give each its own array");
}

static size_t room_for(int64_t count, size_t size) {
    return ((size_t)count * size + WEFT_MAX_VALUE_ALIGN - 1) & -(size_t)WEFT_MAX_VALUE_ALIGN;
}

/* All memory is found before any key moves, so a sort that lacks it changes nothing. */
static weft_status sort_span(weft_policy policy, weft_site site, weft_sort_arrays *a,
                             weft_key_span span) {
    const size_t keys = room_for(a->count, a->type.size),
                 values = room_for(a->count, a->value_size);
    const int64_t counters =
        (site.queue ? weft_gpu_sort_counters : weft_cpu_sort_counters)(site, a->count);
    char *spare = weft_alloc_uninitialized(policy, WEFT_DEVICE, "a sort's spare memory",
                                           keys + values + room_for(counters, sizeof(int64_t)));
    if (!spare) return WEFT_OUT_OF_MEMORY;
    a->keys[1] = spare;
    a->values[1] = spare + keys;
    return weft_free_after((site.queue ? weft_gpu_sort : weft_cpu_sort)(
                               policy, site, a, span, (int64_t *)(spare + keys + values)),
                           spare);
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
    if (!site.queue || count > WEFT_SORT_TILE)
        status = weft_survey_keys(policy, type, keys, count, &span);
    return status || span.low == span.high ? status : sort_span(policy, site, &arrays, span);
}
