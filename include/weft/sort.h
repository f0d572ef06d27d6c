/*
 * Sorting and searching. Keys are integers of up to 8 bytes, floats or doubles. They rise as by
 * C's `<`, so -0 equals +0, and all NaNs are equal and come last.
 */
#ifndef WEFT_SORT_H
#define WEFT_SORT_H

#include <weft/detail/numbers.h>
#include <weft/policy.h>

/**
 * weft_sort(policy, keys, count) is stable, and takes one copy of the array while it runs. It may
 * wait for the queue's earlier work, and return before its own is done.
 */
#define weft_sort(policy, keys, count) \
    weft_sort_bytes(policy, WEFT_KEY_TYPE(*(keys)), keys, NULL, 0, count)

/** weft_sort_by_key(policy, keys, values, count) moves values of any type with their keys. */
#define weft_sort_by_key(policy, keys, values, count)                                           \
    weft_sort_bytes(policy, WEFT_KEY_TYPE(*(keys)), keys, values, sizeof(WEFT_TYPE_AT(values)), \
                    count)

WEFT_API weft_status weft_sort_bytes(weft_policy policy, weft_key_type type, void *keys,
                                     void *values, size_t value_size, int64_t count);

/**
 * weft_lower_bound(sorted, count, key) is the number of keys below `key`, and weft_upper_bound of
 * those not above it. They run on the calling thread, in a kernel or on the host.
 */
#define weft_lower_bound(sorted, count, key) WEFT_BOUND(sorted, count, key, false)
#define weft_upper_bound(sorted, count, key) WEFT_BOUND(sorted, count, key, true)

#define WEFT_BOUND(sorted, count, key, is_upper)                                              \
    weft_bound(WEFT_KEY_TYPE(*(sorted)), sorted, count, (const WEFT_TYPE_AT(sorted)[1]){key}, \
               is_upper)

/* The steps depend only on the count, so a wave stays together and a CPU mispredicts nothing. */
WEFT_INLINE int64_t weft_bound(weft_key_type type, const void *sorted, int64_t count,
                               const void *key, bool is_upper) {
    const uint64_t wanted = weft_key_rank(key, type);
    int64_t below = 0;
    for (; count > 0; count /= 2) {
        const uint64_t found =
            weft_key_rank((const char *)sorted + (size_t)(below + count / 2) * type.size, type);
        below += (count - count / 2) & -(int64_t)(is_upper ? found <= wanted : found < wanted);
    }
    return below;
}

#endif
