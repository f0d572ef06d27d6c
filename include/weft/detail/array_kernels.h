/*
 * Scatters and reductions of arrays are team kernels around the user's body. The library chooses
 * which copies of the array they work on, in src/algorithms/array_kernels.c.
 */
#ifndef WEFT_DETAIL_ARRAY_KERNELS_H
#define WEFT_DETAIL_ARRAY_KERNELS_H

#include <weft/atomic.h>
#include <weft/team.h>

typedef enum {
    WEFT_IN_PLACE,   /* a scatter uses atomics on the array itself */
    WEFT_IN_SCRATCH, /* a GPU's scatter has a copy for each team, and its reduction for each thread
                      */
    WEFT_IN_COPIES,
    WEFT_JOIN_COPIES /* a GPU's reduction ends with a team for each element */
} weft_array_phase;

typedef struct {
    int64_t count, block; /* of the items: all, and a CPU team's */
    char *array, *copies;
    int64_t length, copy_count;
    int64_t pitch, scratch_pitch; /* from copy to copy, in bytes */
    weft_array_phase phase;
    struct weft_thread_copies *by_thread; /* for a CPU's scatter */
    weft_interval dim[WEFT_MAX_RANK];
} weft_array_plan;

/* Constants, like a weft_body. */
typedef struct {
    int rank;
    size_t size, alignment; /* of an element */
    void (*call)(const void *arguments, const int64_t *index, void *array, bool final);
    void (*identity)(void *value);
    void (*join)(void *left, const void *right);
    void (*add_atomically)(void *left, const void *right);
} weft_array_body;

typedef struct {
    void *data;
    int64_t length;
    bool is_shared;
} weft_bins;

typedef void weft_row_joiner(void *restrict left, const void *restrict right, int64_t length);

typedef struct {
    weft_launch launch; /* without its range, which is in the plan */
    weft_array_plan *plan;
    bool scatters;
    int rank;
    size_t size, alignment;
    weft_row_joiner *join_rows;
} weft_array_launch;

WEFT_API weft_status weft_dispatch_array(const weft_array_launch *request);

/* What the calling thread should add to: a zeroed copy, or the array itself. */
WEFT_API weft_bins weft_cpu_bins(const weft_array_plan *plan);

WEFT_INLINE void weft_set_identities(const weft_array_body *body, char *row, int64_t length) {
    for (int64_t j = 0; j < length; j++) body->identity(row + (size_t)j * body->size);
}

WEFT_INLINE void weft_join_rows(const weft_array_body *body, char *left, const char *right,
                                int64_t length) {
    for (size_t j = 0; j < (size_t)length; j++)
        body->join(left + j * body->size, right + j * body->size);
}

/* A CPU's team runs a block of items, and a GPU's threads take turns through them all. */
WEFT_INLINE void weft_visit_items(weft_team team, const weft_array_body *body,
                                  const weft_array_plan *plan, const void *arguments, void *array) {
    weft_cursor at;
#ifdef WEFT_DEVICE_PASS
    const int64_t threads = weft_team_count(team) * weft_team_size(team);
    for (int64_t position = weft_team_index(team) * weft_team_size(team) + weft_team_rank(team);
         position < plan->count; position += threads) {
        weft_cursor_seek(&at, body->rank, plan->dim, position);
        body->call(arguments, at.index, array, true);
    }
#else
    const int64_t first = weft_team_index(team) * plan->block, rest = plan->count - first;
    if (rest <= 0) return;
    weft_cursor_seek(&at, body->rank, plan->dim, first);
    weft_cursor_visit(&at, &(const weft_body){.rank = body->rank, .call = body->call}, arguments,
                      rest < plan->block ? rest : plan->block, array, true, false);
#endif
}

WEFT_INLINE void weft_cpu_scatter(weft_team team, const weft_array_body *body,
                                  const weft_array_plan *plan, const void *arguments,
                                  void *spare WEFT_UNUSED) {
    const weft_bins own = weft_cpu_bins(plan);
    if (own.is_shared)
        weft_visit_items(team, body, plan, arguments, &(weft_bins){own.data, own.length, true});
    else weft_visit_items(team, body, plan, arguments, &(weft_bins){own.data, own.length, false});
}

WEFT_INLINE void weft_cpu_reduce_array(weft_team team, const weft_array_body *body,
                                       const weft_array_plan *plan, const void *arguments,
                                       void *spare WEFT_UNUSED) {
    char *own = plan->copies + weft_team_index(team) * plan->pitch;
    weft_set_identities(body, own, plan->length);
    weft_visit_items(team, body, plan, arguments, own);
}

#ifdef WEFT_DEVICE_PASS
WEFT_INLINE void weft_gpu_scatter(weft_team team, const weft_array_body *body,
                                  const weft_array_plan *plan, const void *arguments,
                                  void *spare WEFT_UNUSED) {
    const size_t size = body->size;
    if (plan->phase == WEFT_IN_PLACE) {
        weft_visit_items(team, body, plan, arguments,
                         &(weft_bins){plan->array, plan->length, true});
        return;
    }
    char *own = weft_team_scratch(team, (size_t)plan->length * size, size);
    WEFT_TEAM_EACH(team, j, plan->length) body->identity(own + (size_t)j * size);
    weft_team_barrier(team);
    weft_visit_items(team, body, plan, arguments, &(weft_bins){own, plan->length, true});
    weft_team_barrier(team);
    WEFT_TEAM_EACH(team, j, plan->length)
    body->add_atomically(plan->array + (size_t)j * size, own + (size_t)j * size);
}

WEFT_INLINE void weft_gpu_join_copies(weft_team team, const weft_array_body *body,
                                      const weft_array_plan *plan, void *value) {
    const size_t column = (size_t)weft_team_index(team) * body->size;
    body->identity(value);
    WEFT_TEAM_EACH(team, copy, plan->copy_count)
    body->join(value, plan->copies + copy * plan->pitch + column);
    weft_team_meet(team,
                   (weft_collective){WEFT_REDUCTION, body->size, body->alignment, body->identity,
                                     body->join, value, NULL, 0},
                   NULL);
    WEFT_TEAM_SINGLE(team) __builtin_memcpy(plan->array + column, value, body->size);
}

WEFT_INLINE void weft_gpu_reduce_array(weft_team team, const weft_array_body *body,
                                       const weft_array_plan *plan, const void *arguments,
                                       void *value) {
    const int64_t rank = weft_team_rank(team), size = weft_team_size(team),
                  index = weft_team_index(team), pitch = plan->scratch_pitch;
    if (plan->phase == WEFT_JOIN_COPIES) {
        weft_gpu_join_copies(team, body, plan, value);
        return;
    }
    char *rows = weft_team_scratch(team, (size_t)(size * pitch), body->alignment);
    char *own = plan->phase == WEFT_IN_SCRATCH ? rows + rank * pitch
                                               : plan->copies + (index * size + rank) * plan->pitch;
    weft_set_identities(body, own, plan->length);
    weft_visit_items(team, body, plan, arguments, own);
    if (plan->phase != WEFT_IN_SCRATCH) return;
    weft_team_barrier(team);
    WEFT_TEAM_EACH(team, j, plan->length) {
        const size_t column = (size_t)j * body->size;
        body->identity(value);
        for (int64_t row = 0; row < size; row++) body->join(value, rows + row * pitch + column);
        __builtin_memcpy(plan->copies + index * plan->pitch + column, value, body->size);
    }
}
#endif

// clang-format off

#define WEFT_DEFINE_BINS(suffix, type)                                                             \
    typedef struct { weft_bins any; } weft_bins_##suffix;                                          \
    WEFT_CALLBACK void weft_flush_of_weft_bins_##suffix(void *left, const void *right) {           \
        if (*(const type *)right != 0) weft_atomic_add((type *)left, *(const type *)right);        \
    }                                                                                              \
    WEFT_INLINE void weft_add_to_##suffix(weft_bins_##suffix bins, int64_t index, type value) {    \
        type *bin = (type *)bins.any.data + weft_checked_bin(bins.any, index);                     \
        if (bins.any.is_shared) weft_atomic_add(bin, value);                                       \
        else weft_join_of_weft_sum_##suffix(bin, &value);                                          \
    }

WEFT_INLINE int64_t weft_checked_bin(weft_bins bins, int64_t index) {
    if ((uint64_t)index >= (uint64_t)bins.length)
        WEFT_STOP("a scatter adds to element %lld of an array of %lld; check the index",
                  (long long)index, (long long)bins.length);
    return index;
}

WEFT_DEFINE_BINS(i32, int32_t)
WEFT_DEFINE_BINS(i64, int64_t)
WEFT_DEFINE_BINS(u32, uint32_t)
WEFT_DEFINE_BINS(u64, uint64_t)
WEFT_DEFINE_BINS(f32, float)
WEFT_DEFINE_BINS(f64, double)
WEFT_DEFINE_BINS(c32, float _Complex)
WEFT_DEFINE_BINS(c64, double _Complex)

#define WEFT_SUM_OF_weft_bins_i32 weft_sum_i32
#define WEFT_SUM_OF_weft_bins_i64 weft_sum_i64
#define WEFT_SUM_OF_weft_bins_u32 weft_sum_u32
#define WEFT_SUM_OF_weft_bins_u64 weft_sum_u64
#define WEFT_SUM_OF_weft_bins_f32 weft_sum_f32
#define WEFT_SUM_OF_weft_bins_f64 weft_sum_f64
#define WEFT_SUM_OF_weft_bins_c32 weft_sum_c32
#define WEFT_SUM_OF_weft_bins_c64 weft_sum_c64

#define WEFT_ADDER_FOR(bins)                                                                       \
    _Generic((bins), weft_bins_i32: weft_add_to_i32, weft_bins_i64: weft_add_to_i64,               \
                     weft_bins_u32: weft_add_to_u32, weft_bins_u64: weft_add_to_u64,               \
                     weft_bins_f32: weft_add_to_f32, weft_bins_f64: weft_add_to_f64,               \
                     weft_bins_c32: weft_add_to_c32, weft_bins_c64: weft_add_to_c64)

#define WEFT_DEFINE_SCATTER(k, indices, bins, ...)                                                 \
    WEFT_DEFINE_ON_ARRAY(scatter, k, indices, WEFT_CAT(WEFT_SUM_OF_, WEFT_REDUCER_IN bins),        \
                         WEFT_CAT(weft_flush_of_, WEFT_REDUCER_IN bins), bins,                     \
                         (WEFT_REDUCER_IN bins){*(weft_bins *)weft_array}, __VA_ARGS__)
#define WEFT_DEFINE_ARRAY_REDUCTION(k, indices, partial, ...)                                      \
    WEFT_DEFINE_ON_ARRAY(reduce_array, k, indices, WEFT_REDUCER_IN partial, NULL,                  \
                         (weft_value(WEFT_REDUCER_IN partial) *restrict, WEFT_NAME partial),       \
                         weft_array, __VA_ARGS__)
#define WEFT_SCATTERS_scatter      true
#define WEFT_SCATTERS_reduce_array false

#define WEFT_ARRAY_FUNCTION(k, indices, target, ...)                                               \
    WEFT_INLINE void weft_user_of_##k(WEFT_INDEX_PARAMETERS indices WEFT_AS_PARAMETER(~, target)   \
                                      WEFT_PARAMETERS(__VA_ARGS__))

/* `target` declares the body's array, and `given` makes that of `weft_array`. */
#define WEFT_DEFINE_ON_ARRAY(verb, k, indices, reducer, flush, target, given, ...)                 \
    WEFT_ARRAY_FUNCTION(k, indices, target, __VA_ARGS__);                                          \
    WEFT_CALLBACK void weft_visit_of_##k(const void *, const int64_t *, void *, bool);             \
    static const weft_array_body weft_array_body_of_##k = {                                        \
        WEFT_COUNT indices, sizeof(weft_value(reducer)),                                           \
        _Alignof(weft_value(reducer)), weft_visit_of_##k, WEFT_CAT(weft_identity_of_, reducer),    \
        WEFT_CAT(weft_join_of_, reducer), flush};                                                  \
    WEFT_DEFINE_PLANNED(for, k, (team, weft_own_team), (weft_none), weft_array_plan, __VA_ARGS__) { \
        const weft_frame_of_##k weft_frame = {weft_plan,                                           \
                                              WEFT_EACH(WEFT_AS_INITIALIZER, ~, __VA_ARGS__) 0};   \
        weft_value(reducer) weft_spare;                                                            \
        WEFT_ON_THIS_SIDE(verb)(weft_own_team, &weft_array_body_of_##k, &weft_plan, &weft_frame,   \
                                &weft_spare);                                                      \
    }                                                                                              \
    WEFT_CALLBACK void weft_visit_of_##k(const void *weft_arguments, const int64_t *weft_index,    \
                                         void *weft_array, bool weft_final WEFT_UNUSED) {          \
        const weft_frame_of_##k *weft_frame WEFT_UNUSED = weft_arguments;                          \
        weft_user_of_##k(WEFT_PLACE_GIVEN_box indices, given WEFT_FIELDS(weft_frame, __VA_ARGS__)); \
    }                                                                                              \
    WEFT_ROW_TUNING static inline void weft_join_rows_of_##k(                                      \
            void *restrict weft_left, const void *restrict weft_right, int64_t weft_length) {      \
        weft_join_rows(&weft_array_body_of_##k, weft_left, weft_right, weft_length);               \
    }                                                                                              \
    WEFT_INLINE weft_status weft_##verb##_of_##k(                                                  \
            weft_policy weft_where, WEFT_RANGE_FOR_box indices weft_indices,                       \
            weft_value(reducer) *weft_array, int64_t weft_elements WEFT_PARAMETERS(__VA_ARGS__),   \
            weft_no_more_arguments weft_end WEFT_UNUSED) {                                         \
        weft_frame_of_##k weft_frame = {{.array = (char *)weft_array, .length = weft_elements},    \
                                        WEFT_EACH(WEFT_AS_INITIALIZER, ~, __VA_ARGS__) 0};         \
        __builtin_memcpy(weft_frame.weft_plan.dim, weft_indices.dim, sizeof weft_indices.dim);     \
        return weft_dispatch_array(&(weft_array_launch){                                           \
            {weft_where, WEFT_KERNEL(k), NULL, &weft_frame, NULL, NULL}, &weft_frame.weft_plan,    \
            WEFT_SCATTERS_##verb, WEFT_COUNT indices, sizeof *weft_array,                          \
            _Alignof(weft_value(reducer)), weft_join_rows_of_##k});                                \
    }                                                                                              \
    WEFT_ARRAY_FUNCTION(k, indices, target, __VA_ARGS__)

#ifdef WEFT_DEVICE_PASS
#define WEFT_ROW_TUNING
#else
#define WEFT_ROW_TUNING WEFT_TUNED_for
#endif

// clang-format on

#endif
