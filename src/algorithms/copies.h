/* Private copies of an array, which scatters and reductions of arrays work on. */
#ifndef WEFT_ALGORITHMS_COPIES_H
#define WEFT_ALGORITHMS_COPIES_H

#include <weft/detail/array_reduce.h>

enum { WEFT_MOST_COPIED_BYTES = 256 << 20 };

typedef struct weft_copies {
    char *array, *rows;
    int64_t length, count, pitch;
    size_t size; /* of an element */
    weft_row_joiner *join_rows;
    bool *is_used; /* for each; NULL if all are, and the first replaces the array */
} weft_copies;

/* Sets all but the count, and what the caller adds. */
weft_copies weft_copies_of(void *array, int64_t length, size_t size, weft_row_joiner *join_rows);

/* Sets `rows`, which weft_free ends. */
weft_status weft_copies_allocate(weft_policy policy, weft_copies *copies);

/* Joins them into the array in their order, on the CPU. */
weft_status weft_copies_join(weft_policy policy, const weft_copies *copies);

#endif
