/*
 * Views: arrays of rank 1 to 8, as plain structs that kernels take by value.
 *
 *     u.data        the element at the lowest indices
 *     u.extent[d]   the number of indices in dimension d, which run from u.lower[d]
 *     u.stride[d]   from one to the next, in elements
 *
 * Read these members freely, but change a view only through the calls below. Defining
 * WEFT_CHECK_BOUNDS makes every weft_at in a file check its indices.
 */
#ifndef WEFT_VIEW_H
#define WEFT_VIEW_H

#include <weft/detail/view_macros.h>

/**
 * WEFT_VIEW(name, element type, rank) defines a type whose last index has stride 1. A fourth
 * argument makes that the first (weft_column_major) or none (weft_strided).
 */
#define WEFT_VIEW(name, type, ...) WEFT_DEFINE_VIEW(name, type, __VA_ARGS__, weft_row_major, ~)

/** weft_span(begin, end) or weft_span(begin, end, step). The step may be negative. */
#define weft_span(begin, ...) WEFT_SPAN(begin, __VA_ARGS__, 1, ~)
/** A whole dimension. */
#define weft_all ((weft_span){.kind = WEFT_WHOLE_DIMENSION})

/** weft_at(view, i, j, ...) is the element, as an lvalue. */
#define weft_at(view, ...) WEFT_AT(WEFT_FRESH_NAME, WEFT_FRESH_NAME, view, __VA_ARGS__)

/**
 * weft_view_new(type, policy, label, extents...) allocates a zeroed, dense view as weft_alloc
 * would. An extent may be a weft_span, such as weft_span(-1, n + 1) for ghost cells. After an error
 * the view is empty and its data NULL.
 */
#define weft_view_new(type, policy, label, ...) \
    weft_view_new_in(type, policy, WEFT_DEVICE, label, __VA_ARGS__)

/** weft_view_new in a given memory space. */
#define weft_view_new_in(type, policy, space, label, ...)                        \
    WEFT_RESTORE(type, weft_any_view_new(policy, space, label, WEFT_BLANK(type), \
                                         WEFT_EXTENTS(type, __VA_ARGS__)))

/**
 * weft_view_wrap(type, pointer, extents...) views the caller's own dense array, which cannot be a
 * compound literal within the call. Also in kernels.
 */
#define weft_view_wrap(type, pointer, ...)                                                    \
    WEFT_RESTORE(type, weft_any_view_wrap(WEFT_BLANK(type), WEFT_ELEMENTS_FOR(type, pointer), \
                                          WEFT_EXTENTS(type, __VA_ARGS__)))

/** weft_view_with_strides(view, strides...) is the same memory at other strides, as for padded
 * rows. */
#define weft_view_with_strides(view, ...)                                          \
    WEFT_RESTORE(                                                                  \
        __typeof__(view),                                                          \
        weft_any_view_with_strides(                                                \
            WEFT_ERASE(view), (WEFT_REQUIRE_ONE_EACH(view, "stride", __VA_ARGS__), \
                               (const int64_t[]){WEFT_EACH(WEFT_AS_INTEGER, ~, ~, __VA_ARGS__)})))

/**
 * weft_slice(type, view, selectors...) is a part of a view. An index drops its dimension, weft_all
 * keeps it whole, and a weft_span keeps part of it, numbered from 0. Also in kernels.
 */
#define weft_slice(type, view, ...)                                  \
    WEFT_RESTORE(type, (WEFT_REQUIRE_SLICE(type, view, __VA_ARGS__), \
                        weft_any_view_slice(                         \
                            WEFT_BLANK(type), WEFT_ERASE(view),      \
                            (const weft_span[]){WEFT_EACH(WEFT_AS_SELECTOR, ~, ~, __VA_ARGS__)})))

/** The same view as another type of its rank: one with const elements, or another layout that fits.
 */
#define weft_view_as(type, view)                                     \
    WEFT_RESTORE(type, (WEFT_REQUIRE_ALIKE(WEFT_SAMPLE(type), view), \
                        WEFT_REQUIRE_CONST_KEPT(type, view),         \
                        weft_any_view_as(WEFT_LAYOUT_OF(WEFT_SAMPLE(type)), WEFT_ERASE(view))))

/**
 * A view with the same indices that the host can use: the same memory if the host reaches that, or
 * else new memory, whose contents are still to be copied. Either way, free it with weft_view_free.
 */
#define weft_view_mirror(view)    \
    (WEFT_REQUIRE_WRITABLE(view), \
     WEFT_RESTORE(__typeof__(view), weft_any_view_mirror(WEFT_ERASE(view))))

/** Frees what weft_view_new or weft_view_mirror allocated. It leaves slices and wrapped arrays
 * alone. */
#define weft_view_free(view) weft_any_view_free(WEFT_ERASE(view))

/**
 * Copies between views of equal extents, in any layouts and memory spaces, even if they overlap.
 * Lower bounds may differ. It is ordered, and waits, like weft_copy.
 */
#define weft_view_copy(policy, to, from)                      \
    (WEFT_REQUIRE_ALIKE(to, from), WEFT_REQUIRE_WRITABLE(to), \
     weft_any_view_copy(policy, WEFT_ERASE(to), WEFT_ERASE(from)))

/** weft_view_fill(policy, view, value) sets every element, ordered like weft_copy. */
#define weft_view_fill(policy, view, ...)         \
    (WEFT_REQUIRE_WRITABLE(view),                 \
     weft_any_view_fill(policy, WEFT_ERASE(view), \
                        (const __typeof__(*(view).data)[1]){__VA_ARGS__}))

/**
 * weft_view_resize(policy, &view, extents...) moves a view that owns its memory to a new block in
 * the same space. Indices that remain keep their elements, and new ones are zero. Slices of it go
 * stale.
 */
#define weft_view_resize(policy, view, ...) \
    WEFT_RESIZE(WEFT_FRESH_NAME, WEFT_FRESH_NAME, policy, view, __VA_ARGS__)

/** The view's indices, as the range of a launch. The rank must be 6 or less. */
#define weft_view_range(view) WEFT_RANGE_OF(WEFT_FRESH_NAME, view, false)
/** The same, last index first: the fast order for a column-major view. */
#define weft_view_range_reversed(view) WEFT_RANGE_OF(WEFT_FRESH_NAME, view, true)

/** A constant. */
#define weft_view_rank(view) ((int)(sizeof(view).extent / sizeof(int64_t)))
/** The number of elements. */
#define weft_view_count(view) weft_any_view_count(WEFT_ERASE(view))

#endif
