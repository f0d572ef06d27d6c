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
#define weft_sort_by_key(policy, keys, values, count) \
    weft_sort_bytes(policy, WEFT_KEY_TYPE(*(keys)), keys, values, WEFT_SIZE_AT(values), count)

WEFT_API weft_status weft_sort_bytes(weft_policy policy, weft_key_type type, void *keys,
                                     void *values, size_t value_size, int64_t count);

/**
 * weft_lower_bound(sorted, count, key) is the number of keys below `key`, and weft_upper_bound of
 * those not above it. The key may be of another type. They run on the calling thread, in a kernel
 * or on the host.
 */
#define weft_lower_bound(sorted, count, key) WEFT_BOUND(sorted, count, key, false)
#define weft_upper_bound(sorted, count, key) WEFT_BOUND(sorted, count, key, true)

#define WEFT_BOUND(sorted, count, key, is_upper)                               \
    weft_bound(WEFT_KEY_TYPE(*(sorted)), sorted, count, WEFT_KEY_TYPE(+(key)), \
               (const __typeof__(+(key))[1]){key}, is_upper)

/* Orders numbers of `type` among those of `other`: as doubles if either is real, or else exactly.
 */
WEFT_INLINE __int128_t weft_rank_beside(const void *key, weft_key_type type, weft_key_type other) {
    const __int128_t rank = (__int128_t)weft_key_rank(key, type) - weft_sign_of(type);
    if (type.kind == other.kind ? type.size == other.size || type.kind != WEFT_REAL
                                : type.kind != WEFT_REAL && other.kind != WEFT_REAL)
        return rank;
    const double value = type.kind == WEFT_SIGNED     ? (double)(int64_t)rank
                         : type.kind == WEFT_UNSIGNED ? (double)(uint64_t)rank
                         : type.size == 4             ? (double)*(const float *)key
                                                      : *(const double *)key;
    return weft_key_rank(&value, (weft_key_type){WEFT_REAL, sizeof value});
}

/* The steps depend only on the count, so a wave stays together and a CPU mispredicts nothing. */
WEFT_INLINE int64_t weft_bound(weft_key_type element, const void *sorted, int64_t count,
                               weft_key_type sought, const void *key, bool is_upper) {
    const __int128_t wanted = weft_rank_beside(key, sought, element);
    int64_t below = 0;
    for (; count > 0; count /= 2) {
        const char *middle = (const char *)sorted + (size_t)(below + count / 2) * element.size;
#ifndef WEFT_DEVICE_PASS /* the next probe would wait for this one */
        __builtin_prefetch(middle - (size_t)(count / 4) * element.size);
        __builtin_prefetch(middle + (size_t)(count / 4) * element.size);
#endif
        const __int128_t found = weft_rank_beside(middle, element, sought);
        below += (count - count / 2) & -(int64_t)(is_upper ? found <= wanted : found < wanted);
    }
    return below;
}

#endif
