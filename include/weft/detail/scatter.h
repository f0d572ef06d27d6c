/* A scatter's bins, and its CPU loop. The GPU's is in the device library. */
#ifndef WEFT_DETAIL_SCATTER_H
#define WEFT_DETAIL_SCATTER_H

#include <weft/atomic.h>
#include <weft/detail/array_reduce.h>

/* What a body's bins point to, on the CPU. */
typedef struct {
    void *data;
    int64_t length;
    bool is_shared;
} weft_bins;

/* What the calling thread should add to: a zeroed copy, or the array itself. */
WEFT_API weft_bins weft_cpu_bins(const weft_scatter_plan *plan);

WEFT_API weft_status weft_dispatch_scatter(const weft_launch *launch, weft_scatter_plan *plan,
                                           weft_row_joiner *join_rows);

WEFT_INLINE void weft_cpu_scatter(const weft_body *body, const weft_cpu_task *task,
                                  const void *arguments, weft_temporaries t WEFT_UNUSED,
                                  bool plain) {
    const weft_scatter_plan plan = *(const weft_scatter_plan *)arguments;
    const weft_bins own = weft_cpu_bins(&plan);
    weft_cursor at;
    weft_cursor_seek(&at, body->rank, task->dim, task->first);
    if (own.is_shared)
        weft_cursor_visit(&at, body, arguments, task->count,
                          &(weft_bins){own.data, own.length, true}, true, plain);
    else
        weft_cursor_visit(&at, body, arguments, task->count,
                          &(weft_bins){own.data, own.length, false}, true, plain);
}

typedef void weft_joiner(void *left, const void *right);

/* The value travels as two words. */
void weft_gpu_scatter_add(void *bins, weft_joiner *add_atomically, int64_t index, uint64_t low,
                          uint64_t high);

WEFT_INLINE void weft_add_to_bin(void *bins, int64_t index, const void *value, size_t size,
                                 weft_joiner *add_alone WEFT_UNUSED, weft_joiner *add_atomically) {
#ifdef WEFT_DEVICE_PASS
    weft_gpu_scatter_add(bins, add_atomically, index, weft_word_from(value, size),
                         size > 8 ? weft_word_from((const char *)value + 8, 8) : 0);
#else
    const weft_bins *own = bins;
    if ((uint64_t)index >= (uint64_t)own->length) weft_refuse_bin(index, own->length);
    if (own->is_shared) add_atomically((char *)own->data + (size_t)index * size, value);
    else add_alone((char *)own->data + (size_t)index * size, value);
#endif
}

// clang-format off

/* To a kernel's loops, bins are a reducer whose join is atomic. */
#define WEFT_DEFINE_BINS(suffix, type)                                                             \
    typedef struct weft_bins_of_##suffix *weft_bins_##suffix;                                      \
    WEFT_DECLARE_REDUCER(weft_bins_##suffix, type, false, 0)                                       \
    WEFT_CALLBACK void weft_identity_of_weft_bins_##suffix(void *value) { *(type *)value = 0; }    \
    WEFT_CALLBACK void weft_join_of_weft_bins_##suffix(void *left, const void *right) {            \
        weft_atomic_add((type *)left, *(const type *)right);                                       \
    }                                                                                              \
    WEFT_CALLBACK void weft_sum_of_weft_bins_##suffix(void *left, const void *right) {             \
        weft_join_of_weft_sum_##suffix(left, right);                                               \
    }                                                                                              \
    WEFT_INLINE void weft_add_to_##suffix(weft_bins_##suffix bins, int64_t index, type value) {    \
        weft_add_to_bin(bins, index, &value, sizeof value, weft_sum_of_weft_bins_##suffix,         \
                        weft_join_of_weft_bins_##suffix);                                          \
    }

WEFT_DEFINE_BINS(i32, int32_t)
WEFT_DEFINE_BINS(i64, int64_t)
WEFT_DEFINE_BINS(u32, uint32_t)
WEFT_DEFINE_BINS(u64, uint64_t)
WEFT_DEFINE_BINS(f32, float)
WEFT_DEFINE_BINS(f64, double)
WEFT_DEFINE_BINS(c32, float _Complex)
WEFT_DEFINE_BINS(c64, double _Complex)

#define WEFT_ADDER_FOR(bins)                                                                       \
    _Generic((bins), weft_bins_i32: weft_add_to_i32, weft_bins_i64: weft_add_to_i64,               \
                     weft_bins_u32: weft_add_to_u32, weft_bins_u64: weft_add_to_u64,               \
                     weft_bins_f32: weft_add_to_f32, weft_bins_f64: weft_add_to_f64,               \
                     weft_bins_c32: weft_add_to_c32, weft_bins_c64: weft_add_to_c64)

#define WEFT_PATTERN_scatter WEFT_PATTERN_SCATTER
#define WEFT_PARTIAL_PARAMETERS_scatter(type, bins) , type bins WEFT_UNUSED
#define WEFT_PARTIAL_VALUES_scatter , weft_partial

#define WEFT_DEFINE_SCATTER(k, indices, bins, ...)                                                 \
    WEFT_DEFINE_PLANNED(scatter, k, (box, WEFT_OPEN indices), bins, weft_scatter_plan,             \
                        __VA_ARGS__);                                                              \
    WEFT_DEFINE_ROW_JOINER(k, weft_result_of_##k, WEFT_CAT(weft_sum_of_, WEFT_REDUCER_IN bins))    \
    WEFT_INLINE weft_status weft_scatter_of_##k(                                                   \
            weft_policy weft_where, weft_range_of_##k weft_indices, weft_result_of_##k *weft_array, \
            int64_t weft_elements WEFT_PARAMETERS(__VA_ARGS__),                                    \
            weft_no_more_arguments weft_end WEFT_UNUSED) {                                         \
        weft_frame_of_##k weft_frame =                                                             \
            WEFT_PLANNED_FRAME((weft_array, weft_elements, NULL), __VA_ARGS__);                    \
        const weft_launch weft_request = {                                                         \
            weft_where, WEFT_KERNEL(k), weft_indices.dim, &weft_frame, NULL, NULL};                \
        return weft_dispatch_scatter(&weft_request, &weft_frame.weft_plan, weft_join_rows_of_##k); \
    }                                                                                              \
    WEFT_PLANNED_FUNCTION(scatter, k, (box, WEFT_OPEN indices), bins, weft_scatter_plan, __VA_ARGS__)

// clang-format on

#endif
