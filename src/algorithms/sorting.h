/* What the CPU's sort and the GPU's share. Both move items between the caller's arrays and spares.
 */
#ifndef WEFT_ALGORITHMS_SORTING_H
#define WEFT_ALGORITHMS_SORTING_H

#include "core/site.h"

#include <weft/sort.h>

typedef struct {
    weft_key_type type;
    size_t value_size;         /* 0 without values */
    char *keys[2], *values[2]; /* the caller's first */
    int64_t count;
} weft_sort_arrays;

/* Ranks, less `lowest`, differ only in the bits from `low` up to `high`. */
typedef struct {
    uint64_t lowest;
    int low, high;
} weft_key_span;

/* The span is empty if the keys are in order already. */
weft_status weft_survey_keys(weft_policy policy, weft_key_type type, const void *keys,
                             int64_t count, weft_key_span *span);

/* These say how many counters the sorts below need. */
int64_t weft_cpu_sort_counters(weft_site site, int64_t count);
int64_t weft_gpu_sort_counters(weft_site site, int64_t count);

/* A GPU sorts so few keys with one team, and no survey. */
enum { WEFT_SORT_TILE = 4096 };

weft_status weft_cpu_sort(weft_policy policy, weft_site site, const weft_sort_arrays *arrays,
                          weft_key_span span, int64_t *counters);
weft_status weft_gpu_sort(weft_policy policy, weft_site site, const weft_sort_arrays *arrays,
                          weft_key_span span, int64_t *counters);

#endif
