/* A view of any type. What kernels may do with one is inline, and folds away since ranks are
 * constant. */
#ifndef WEFT_DETAIL_ANY_VIEW_H
#define WEFT_DETAIL_ANY_VIEW_H

#include <weft/detail/failure.h>
#include <weft/memory.h>
#include <weft/range.h>

enum { WEFT_MAX_VIEW_RANK = 8 };

typedef enum { weft_row_major = 1, weft_column_major, weft_strided } weft_layout;

enum { WEFT_PART_OF_DIMENSION, WEFT_WHOLE_DIMENSION, WEFT_ONE_INDEX };

typedef struct {
    int64_t begin, end, step;
    int kind;
} weft_span;

typedef struct {
    void *data;
    size_t size; /* of an element */
    int rank;
    weft_layout layout;
    bool owns;
    int64_t extent[WEFT_MAX_VIEW_RANK], lower[WEFT_MAX_VIEW_RANK], stride[WEFT_MAX_VIEW_RANK];
} weft_any_view;

#define WEFT_EACH_DIMENSION(d, rank) WEFT_PRAGMA(GCC unroll 8) for (int d = 0; d < (rank); d++)

WEFT_INLINE weft_span weft_span_itself(weft_span span) { return span; }
WEFT_INLINE weft_span weft_span_up_to(int64_t end) {
    return (weft_span){0, end, 1, WEFT_PART_OF_DIMENSION};
}
WEFT_INLINE weft_span weft_span_of_index(int64_t i) { return (weft_span){i, i, 1, WEFT_ONE_INDEX}; }

WEFT_INLINE weft_any_view weft_any_view_blank(size_t size, int rank, weft_layout layout) {
    return (weft_any_view){.size = size, .rank = rank, .layout = layout};
}

WEFT_INLINE weft_any_view weft_any_view_of(weft_any_view view, const volatile void *data, bool owns,
                                           const int64_t *extent, const int64_t *lower,
                                           const int64_t *stride) {
    __builtin_memcpy((void *)&view.data, (const void *)&data,
                     sizeof data); /* the view's type remembers const */
    view.owns = owns;
    WEFT_EACH_DIMENSION(d, view.rank) {
        view.extent[d] = extent[d];
        view.lower[d] = lower[d];
        view.stride[d] = stride[d];
    }
    return view;
}

/* Fills a typed view's arrays, and returns the offset from its data to where index 0 would be. */
WEFT_INLINE int64_t weft_any_view_export(const weft_any_view *view, int rank, int64_t *extent,
                                         int64_t *lower, int64_t *stride) {
    int64_t offset = 0;
    WEFT_EACH_DIMENSION(d, rank) {
        extent[d] = view->extent[d];
        lower[d] = view->lower[d];
        stride[d] = view->stride[d];
        offset -= lower[d] * stride[d];
    }
    return offset;
}

WEFT_INLINE int64_t weft_any_view_count(weft_any_view view) {
    uint64_t count = 1;
    WEFT_EACH_DIMENSION(d, view.rank) count *= (uint64_t)view.extent[d];
    return (int64_t)count;
}

WEFT_INLINE void weft_view_intervals(weft_interval *dim, int rank, const int64_t *lower,
                                     const int64_t *extent, bool reversed) {
    WEFT_EACH_DIMENSION(d, rank)
    dim[reversed ? rank - 1 - d : d] = (weft_interval){lower[d], lower[d] + extent[d]};
}

WEFT_INLINE weft_any_view weft_any_view_emptied(weft_any_view view) {
    return weft_any_view_blank(view.size, view.rank, view.layout);
}

/* Makes a view dense. Returns its bytes, or -1 once it has reported a mistake. */
WEFT_INLINE int64_t weft_any_view_shape(weft_any_view *view, const weft_span *extents) {
    int64_t count = 1, bytes;
    bool overflows = false, is_empty = false;
    WEFT_EACH_DIMENSION(k, view->rank) {
        const int d = view->layout == weft_column_major ? k : view->rank - 1 - k;
        const weft_span span = extents[d];
        if (span.end < span.begin || span.step != 1) {
            WEFT_REFUSE("dimension %d of a view cannot run from %lld to %lld by %lld; give it an "
                        "extent of 0 or "
                        "more, or a weft_span with no step",
                        d, (long long)span.begin, (long long)span.end, (long long)span.step);
            return -1;
        }
        view->lower[d] = span.begin;
        view->stride[d] = count;
        overflows |= __builtin_sub_overflow(span.end, span.begin, &view->extent[d]);
        overflows |= __builtin_mul_overflow(count, view->extent[d] ? view->extent[d] : 1, &count);
        is_empty |= view->extent[d] == 0;
    }
    if (!__builtin_mul_overflow(count, view->size, &bytes) && !overflows)
        return is_empty ? 0 : bytes;
    WEFT_REFUSE("the size of a view of rank %d overflows; check its extents", view->rank);
    return -1;
}

WEFT_INLINE weft_any_view weft_any_view_wrap(weft_any_view view, const volatile void *data,
                                             const weft_span *extents) {
    __builtin_memcpy((void *)&view.data, (const void *)&data, sizeof data);
    return weft_any_view_shape(&view, extents) < 0 ? weft_any_view_emptied(view) : view;
}

WEFT_INLINE weft_any_view weft_any_view_as(weft_layout layout, weft_any_view view) {
    const int d = layout == weft_column_major ? 0 : view.rank - 1;
    view.layout = layout;
    view.owns = false;
    if (layout == weft_strided) return view;
    if (view.stride[d] != 1 && view.extent[d] > 1 && weft_any_view_count(view) > 0) {
        WEFT_REFUSE("a %s view of \"" WEFT_LABEL_FORMAT
                    "\" needs stride 1 in dimension %d, not %lld; use a "
                    "type that is weft_strided",
                    layout == weft_row_major ? "row-major" : "column-major",
                    WEFT_LABEL_OF(view.data), d, (long long)view.stride[d]);
        return weft_any_view_emptied(view);
    }
    view.stride[d] = 1;
    return view;
}

WEFT_INLINE weft_any_view weft_any_view_with_strides(weft_any_view view, const int64_t *strides) {
    WEFT_EACH_DIMENSION(d, view.rank) view.stride[d] = strides[d];
    view.owns = false;
    return weft_any_view_as(view.layout, view);
}

/* How many indices a selector takes from [lower, upper), or -1 if it leaves that. */
WEFT_INLINE int64_t weft_span_count(weft_span s, int64_t lower, int64_t upper) {
    if (s.kind == WEFT_ONE_INDEX) return s.begin >= lower && s.begin < upper ? 1 : -1;
    if (s.step == 0) return -1;
    if (s.step > 0 ? s.end <= s.begin : s.end >= s.begin) return 0;
    if (s.step > 0)
        return s.begin >= lower && s.end <= upper ? (s.end - s.begin - 1) / s.step + 1 : -1;
    return s.begin < upper && s.end + 1 >= lower ? (s.end - s.begin + 1) / s.step + 1 : -1;
}

WEFT_INLINE void weft_refuse_selector(const void *data, int d, weft_span s, int64_t lower,
                                      int64_t upper) {
    if (s.kind == WEFT_ONE_INDEX)
        WEFT_REFUSE("a slice of \"" WEFT_LABEL_FORMAT
                    "\" takes index %lld of dimension %d, which has [%lld, %lld)",
                    WEFT_LABEL_OF(data), (long long)s.begin, d, (long long)lower, (long long)upper);
    else
        WEFT_REFUSE("a slice of \"" WEFT_LABEL_FORMAT
                    "\" takes weft_span(%lld, %lld, %lld) of dimension %d, which "
                    "has [%lld, %lld)",
                    WEFT_LABEL_OF(data), (long long)s.begin, (long long)s.end, (long long)s.step, d,
                    (long long)lower, (long long)upper);
}

WEFT_INLINE weft_any_view weft_any_view_slice(weft_any_view part, weft_any_view whole,
                                              const weft_span *selectors) {
    int64_t first = 0;
    int kept = 0;
    bool is_empty = false;
    WEFT_EACH_DIMENSION(d, whole.rank) {
        const weft_span s = selectors[d];
        const bool is_whole = s.kind == WEFT_WHOLE_DIMENSION;
        const int64_t lower = whole.lower[d], upper = lower + whole.extent[d];
        const int64_t count = is_whole ? whole.extent[d] : weft_span_count(s, lower, upper);
        if (count < 0) {
            weft_refuse_selector(whole.data, d, s, lower, upper);
            return weft_any_view_emptied(part);
        }
        is_empty |= count == 0;
        if (!is_whole && count > 0) first += (s.begin - lower) * whole.stride[d];
        if (s.kind == WEFT_ONE_INDEX) continue;
        part.extent[kept] = count;
        part.lower[kept] = is_whole ? lower : 0;
        part.stride[kept++] =
            whole.stride[d] * (is_whole || s.step == 1 || count <= 1 ? 1 : s.step);
    }
    part.data = is_empty ? whole.data : (char *)whole.data + first * (int64_t)whole.size;
    return weft_any_view_as(part.layout, part);
}

/* A GPU has no snprintf. */
WEFT_INLINE char *weft_write_number(char *text, const char *before, int64_t number) {
    while (*before) *text++ = *before++;
    if (number < 0) *text++ = '-';
    const uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
    uint64_t unit = 1;
    while (magnitude / unit >= 10) unit *= 10;
    for (; unit > 0; unit /= 10) *text++ = (char)('0' + magnitude / unit % 10);
    *text = '\0';
    return text;
}

/* `numbers` has each dimension's index, lower bound and extent. */
static __attribute__((noinline, cold, noreturn, unused)) void
weft_stop_out_of_bounds(const void *data, int rank, const int64_t *numbers, const char *name,
                        const char *file, int line) {
    char indices[WEFT_MAX_VIEW_RANK * 24], bounds[WEFT_MAX_VIEW_RANK * 48], *index = indices,
                                                                            *bound = bounds;
    for (int d = 0; d < rank; d++, numbers += 3) {
        index = weft_write_number(index, d ? ", " : "", numbers[0]);
        bound = weft_write_number(bound, d ? ") x [" : "", numbers[1]);
        bound = weft_write_number(bound, ", ", numbers[1] + numbers[2]);
    }
    WEFT_STOP("%s:%d: weft_at(%s, %s) is outside \"" WEFT_LABEL_FORMAT "\", whose view has [%s)",
              file, line, name, indices, WEFT_LABEL_OF(data), bounds);
}

WEFT_INLINE void weft_check_indices(weft_any_view view, const int64_t *index, const char *name,
                                    const char *file, int line) {
    bool is_inside = true;
    WEFT_EACH_DIMENSION(d, view.rank)
    is_inside &= (uint64_t)index[d] - (uint64_t)view.lower[d] < (uint64_t)view.extent[d];
    if (is_inside) return;
    int64_t numbers[WEFT_MAX_VIEW_RANK][3];
    WEFT_EACH_DIMENSION(d, view.rank) {
        numbers[d][0] = index[d];
        numbers[d][1] = view.lower[d];
        numbers[d][2] = view.extent[d];
    }
    weft_stop_out_of_bounds(view.data, view.rank, (const int64_t *)numbers, name, file, line);
}

WEFT_API weft_any_view weft_any_view_new(weft_policy policy, weft_space space, const char *label,
                                         weft_any_view view, const weft_span *extents);
WEFT_API weft_any_view weft_any_view_mirror(weft_any_view view);
WEFT_API weft_status weft_any_view_resize(weft_policy policy, weft_any_view *view,
                                          const weft_span *extents);
WEFT_API weft_status weft_any_view_free(weft_any_view view);
WEFT_API weft_status weft_any_view_copy(weft_policy policy, weft_any_view to, weft_any_view from);
WEFT_API weft_status weft_any_view_fill(weft_policy policy, weft_any_view view, const void *value);

#endif
