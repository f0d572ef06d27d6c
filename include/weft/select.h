/*
 * Stable selection, partition and removal of repeats.
 *
 * Arrays must be where the policy's kernels can reach them. `to` may be `from` itself, but must not
 * overlap it otherwise. `*kept` is like a reduction's result: on the GPU, it does not wait.
 */
#ifndef WEFT_SELECT_H
#define WEFT_SELECT_H

#include <weft/detail/numbers.h>
#include <weft/kernel.h>

/**
 * WEFT_SELECTOR(is_alive, (i), (particle, p), (double, cutoff)) { return p.energy > cutoff; }
 * names an item's index, its type and value, and up to 31 arguments. It must only read, and in a
 * selection in place it may read no other item than the one before.
 */
#define WEFT_SELECTOR(name, index, ...) \
    WEFT_DEFINE_SELECTOR(name, index, WEFT_FIRST(__VA_ARGS__, ~), __VA_ARGS__)

/**
 * weft_select(policy, selector, to, capacity, from, count, &kept, arguments...) copies the items
 * that pass, in order. `kept` counts them all, but only the first `capacity` are stored.
 */
#define weft_select(policy, selector, ...) \
    WEFT_CALL(weft_select_of_##selector(policy, false, __VA_ARGS__, WEFT_END))

/**
 * weft_partition(policy, selector, to, from, count, &kept, arguments...) copies the items that
 * pass and then the others, each in order. In place it takes a copy of the array.
 */
#define weft_partition(policy, selector, to, ...) \
    WEFT_CALL(weft_select_of_##selector(policy, true, to, 0, __VA_ARGS__, WEFT_END))

/**
 * weft_unique(policy, to, capacity, from, count, &kept) selects the integers or reals that differ
 * from the one before, by C's `!=`.
 */
#define weft_unique(policy, to, capacity, from, count, kept)                                      \
    weft_unique_numbers(policy, WEFT_KEY_TYPE(*(from)),                                           \
                        _Generic((to), WEFT_TYPE_AT(from) *: (to), void *: (to)), capacity, from, \
                        count, kept)
WEFT_API weft_status weft_unique_numbers(weft_policy policy, weft_key_type type, void *to,
                                         int64_t capacity, const void *from, int64_t count,
                                         int64_t *kept);

WEFT_API weft_status weft_dispatch_selection(const weft_launch *launch, weft_selection *selection,
                                             bool partitions);

// clang-format off
#define WEFT_RANK_OF_selection(item)     1
#define WEFT_RANGE_FOR_selection(item)   weft_range1
#define WEFT_PLACE_TAKEN_selection(item) const int64_t weft_position
#define WEFT_PLACE_GIVEN_selection(item) weft_index[0]
#define WEFT_TRAITS_OF_selection(item)   false, 0, 0, sizeof(item), _Alignof(item)

#define WEFT_PATTERN_select WEFT_PATTERN_SELECT
#define WEFT_PARTIAL_PARAMETERS_select(reducer) , weft_pick *const weft_picked
#define WEFT_PARTIAL_VALUES_select , weft_partial

#define WEFT_SELECTOR_FUNCTION(k, index, item, ...)                                                \
    WEFT_INLINE bool weft_user_of_##k(WEFT_INDEX_PARAMETERS index WEFT_AS_PARAMETER(~, item)       \
                                      WEFT_PARAMETERS(__VA_ARGS__))

#define WEFT_DEFINE_SELECTOR(k, index, item, ...)                                                  \
    WEFT_AS_CHECK(~, item)                                                                         \
    typedef WEFT_TYPE item weft_element_of_##k;                                                    \
    _Static_assert(sizeof(weft_element_of_##k) <= WEFT_MAX_VALUE_BYTES &&                          \
                       _Alignof(weft_element_of_##k) <= WEFT_MAX_VALUE_ALIGN,                      \
                   "weft: the items of selector " #k " are over 2048 bytes, or aligned to over "   \
                   "64; select their indices");                                                    \
    WEFT_SELECTOR_FUNCTION(k, index, item, __VA_ARGS__);                                           \
    WEFT_DEFINE_PLANNED(select, k, (selection, weft_element_of_##k), (weft_sum_i64),               \
                        weft_selection, __VA_ARGS__) {                                             \
        weft_picked->passes = weft_user_of_##k(                                                    \
            weft_position, *(const weft_element_of_##k *)weft_picked->address WEFT_NAMES(__VA_ARGS__)); \
    }                                                                                              \
    WEFT_INLINE weft_status weft_select_of_##k(                                                    \
            weft_policy weft_where, bool weft_partitions, weft_element_of_##k *weft_to,            \
            int64_t weft_capacity, const weft_element_of_##k *weft_from, int64_t weft_count,       \
            int64_t *weft_kept WEFT_PARAMETERS(__VA_ARGS__),                                       \
            weft_no_more_arguments weft_end WEFT_UNUSED) {                                         \
        weft_frame_of_##k weft_frame =                                                             \
            WEFT_PLANNED_FRAME((weft_to, weft_capacity, weft_from, NULL), __VA_ARGS__);            \
        const weft_launch weft_request = {weft_where, WEFT_KERNEL(k),                              \
            &(weft_interval){0, weft_count}, &weft_frame, NULL, weft_kept};                        \
        return weft_dispatch_selection(&weft_request, &weft_frame.weft_plan, weft_partitions);     \
    }                                                                                              \
    WEFT_SELECTOR_FUNCTION(k, index, item, __VA_ARGS__)
// clang-format on

#endif
