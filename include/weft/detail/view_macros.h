/* Between a view's own type and weft_any_view. The sizes of its members give its rank and layout.
 */
#ifndef WEFT_DETAIL_VIEW_MACROS_H
#define WEFT_DETAIL_VIEW_MACROS_H

#include <weft/detail/any_view.h>

// clang-format off

#define WEFT_DEFINE_VIEW(name, type, rank, layout, ...)                                            \
    _Static_assert((rank) >= 1 && (rank) <= WEFT_MAX_VIEW_RANK,                                    \
                   "weft: view " #name " needs a rank from 1 to 8");                               \
    _Static_assert(_Alignof(type) <= 64,                                                           \
                   "weft: the elements of view " #name " need an alignment of 64 or less");        \
    typedef struct {                                                                               \
        __typeof__(type) *data;                                                                    \
        int64_t weft_offset, stride[rank], extent[rank], lower[rank];                              \
        bool weft_owns;                                                                            \
        char weft_layout[layout];                                                                  \
    } name

#define WEFT_SAMPLE(type)    (*(type *)0)
#define WEFT_LAYOUT_OF(view) ((weft_layout)sizeof (view).weft_layout)
#define WEFT_BLANK_OF(view)  weft_any_view_blank(sizeof *(view).data, weft_view_rank(view), WEFT_LAYOUT_OF(view))
#define WEFT_BLANK(type)     WEFT_BLANK_OF(WEFT_SAMPLE(type))

#define WEFT_ERASE(view) WEFT_ERASE_AS(WEFT_FRESH_NAME, view)
#define WEFT_ERASE_AS(v, view)                                                                     \
    __extension__({                                                                                \
        const __auto_type v = (view);                                                              \
        weft_any_view_of(WEFT_BLANK_OF(v), v.data, v.weft_owns, v.extent, v.lower, v.stride);      \
    })

/* The comma drops a const from the type. */
#define WEFT_RESTORE(type, any) WEFT_RESTORE_AS(WEFT_FRESH_NAME, WEFT_FRESH_NAME, type, any)
#define WEFT_RESTORE_AS(a, v, type, any)                                                           \
    __extension__({                                                                                \
        const weft_any_view a = (any);                                                             \
        __typeof__(((void)0, WEFT_SAMPLE(type))) v = {.data = a.data, .weft_owns = a.owns};        \
        v.weft_offset = weft_any_view_export(&a, weft_view_rank(v), v.extent, v.lower, v.stride);  \
        v;                                                                                         \
    })

/* Compile-time checks. */
#define WEFT_IS_WRITABLE(view) _Generic((view).data, const __typeof__(*(view).data) *: 0, default: 1)
#define WEFT_REQUIRE_WRITABLE(view) WEFT_REQUIRE(WEFT_IS_WRITABLE(view), "the view's elements are const")
#define WEFT_REQUIRE_CONST_KEPT(type, view)                                                        \
    WEFT_REQUIRE(WEFT_IS_WRITABLE(view) || !WEFT_IS_WRITABLE(WEFT_SAMPLE(type)),                   \
                 "the view's elements are const, so those of " #type " must be too")
#define WEFT_REQUIRE_SAME_ELEMENTS(a, b)                                                           \
    WEFT_REQUIRE(__builtin_types_compatible_p(__typeof__(*(a).data), __typeof__(*(b).data)),       \
                 "the views' element types differ")
#define WEFT_REQUIRE_ALIKE(a, b)                                                                   \
    (WEFT_REQUIRE_SAME_ELEMENTS(a, b),                                                             \
     WEFT_REQUIRE(weft_view_rank(a) == weft_view_rank(b), "the views' ranks differ"))
#define WEFT_REQUIRE_ONE_EACH(view, what, ...)                                                     \
    WEFT_REQUIRE(WEFT_COUNT(__VA_ARGS__) == weft_view_rank(view),                                  \
                 "give one " what " for each dimension of the view")
#define WEFT_AS_KEPT(unused, selector) + _Generic((selector), weft_span: 1, default: 0)
#define WEFT_REQUIRE_SLICE(type, view, ...)                                                        \
    (WEFT_REQUIRE_SAME_ELEMENTS(WEFT_SAMPLE(type), view), WEFT_REQUIRE_CONST_KEPT(type, view),     \
     WEFT_REQUIRE_ONE_EACH(view, "index, weft_span or weft_all", __VA_ARGS__),                     \
     WEFT_REQUIRE(0 WEFT_EACH(WEFT_AS_KEPT, ~, ~, __VA_ARGS__) == weft_view_rank(WEFT_SAMPLE(type)), \
                  "the slice must keep as many dimensions as " #type " has"))

/* A pointer that the view's own would take without a cast. */
#define WEFT_ELEMENTS_FOR(type, pointer)                                                           \
    __extension__({                                                                                \
        WEFT_PRAGMA(GCC diagnostic push)                                                           \
        WEFT_STRICT_POINTERS                                                                       \
        __typeof__(WEFT_SAMPLE(type).data) weft_elements = (pointer);                              \
        WEFT_PRAGMA(GCC diagnostic pop)                                                            \
        weft_elements;                                                                             \
    })

/* Ways to spell an index, a selector or an extent. The shift refuses all but integers. */
#define WEFT_AS_INTEGER(unused, i)  (int64_t)((i) >> 0),
#define WEFT_AS_SELECTOR(unused, s) _Generic((s), weft_span: weft_span_itself, default: weft_span_of_index)(s),
#define WEFT_AS_EXTENT(unused, s)   _Generic((s), weft_span: weft_span_itself, default: weft_span_up_to)(s),
#define WEFT_SPAN(begin, end, step, ...)                                                           \
    ((weft_span){WEFT_EACH(WEFT_AS_INTEGER, ~, ~, begin, end, step) WEFT_PART_OF_DIMENSION})
#define WEFT_EXTENTS(type, ...)                                                                    \
    (WEFT_REQUIRE_ONE_EACH(WEFT_SAMPLE(type), "extent", __VA_ARGS__),                              \
     (const weft_span[]){WEFT_EACH(WEFT_AS_EXTENT, ~, ~, __VA_ARGS__)})

/* The layout's own stride is a constant, so loops along it vectorise. */
#define WEFT_TERM(v, x, d)                                                                         \
    x[d] * (WEFT_LAYOUT_OF(v) != weft_strided &&                                                   \
            (d) == (WEFT_LAYOUT_OF(v) == weft_row_major) * (weft_view_rank(v) - 1) ? 1 : v.stride[d])
#define WEFT_TERMS_1(v, x) v.weft_offset + WEFT_TERM(v, x, 0)
#define WEFT_TERMS_2(v, x) WEFT_TERMS_1(v, x) + WEFT_TERM(v, x, 1)
#define WEFT_TERMS_3(v, x) WEFT_TERMS_2(v, x) + WEFT_TERM(v, x, 2)
#define WEFT_TERMS_4(v, x) WEFT_TERMS_3(v, x) + WEFT_TERM(v, x, 3)
#define WEFT_TERMS_5(v, x) WEFT_TERMS_4(v, x) + WEFT_TERM(v, x, 4)
#define WEFT_TERMS_6(v, x) WEFT_TERMS_5(v, x) + WEFT_TERM(v, x, 5)
#define WEFT_TERMS_7(v, x) WEFT_TERMS_6(v, x) + WEFT_TERM(v, x, 6)
#define WEFT_TERMS_8(v, x) WEFT_TERMS_7(v, x) + WEFT_TERM(v, x, 7)

#ifdef WEFT_CHECK_BOUNDS
#define WEFT_CHECK_INDICES(v, x, name) weft_check_indices(WEFT_ERASE(v), x, name, __FILE__, __LINE__);
#else
#define WEFT_CHECK_INDICES(v, x, name)
#endif

#define WEFT_AT(v, x, view, ...)                                                                   \
    (*__extension__({                                                                              \
        const __auto_type v = (view);                                                              \
        const int64_t x[] = {WEFT_EACH(WEFT_AS_INTEGER, ~, ~, __VA_ARGS__)};                       \
        WEFT_REQUIRE_ONE_EACH(v, "index", __VA_ARGS__);                                            \
        WEFT_CHECK_INDICES(v, x, #view)                                                            \
        v.data + (WEFT_CAT(WEFT_TERMS_, WEFT_COUNT(__VA_ARGS__))(v, x));                           \
    }))

#define WEFT_RANGE_CASE(rank) char (*)[rank]: WEFT_SAMPLE(weft_range##rank)
#define WEFT_RANGE_OF(v, view, reversed)                                                           \
    __extension__({                                                                                \
        const __auto_type v = (view);                                                              \
        WEFT_REQUIRE(weft_view_rank(v) <= WEFT_MAX_RANK,                                           \
                     "a range has at most 6 dimensions; loop over the others in the kernel");      \
        __typeof__(_Generic((char (*)[weft_view_rank(v)])0, WEFT_RANGE_CASE(1), WEFT_RANGE_CASE(2), \
                            WEFT_RANGE_CASE(3), WEFT_RANGE_CASE(4), WEFT_RANGE_CASE(5),            \
                            default: WEFT_SAMPLE(weft_range6))) weft_box_of_view;                  \
        weft_view_intervals(weft_box_of_view.dim, weft_view_rank(v), v.lower, v.extent, reversed); \
        weft_box_of_view;                                                                          \
    })

#define WEFT_RESIZE(p, a, policy, view, ...)                                                       \
    __extension__({                                                                                \
        const __auto_type p = (view);                                                              \
        weft_any_view a = WEFT_ERASE(*p);                                                          \
        const weft_status weft_outcome =                                                           \
            weft_any_view_resize(policy, &a, WEFT_EXTENTS(__typeof__(*p), __VA_ARGS__));           \
        *p = WEFT_RESTORE(__typeof__(*p), a);                                                      \
        weft_outcome;                                                                              \
    })

// clang-format on

#endif
