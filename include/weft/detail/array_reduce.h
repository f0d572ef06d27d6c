/*
 * A reduction of an array is a team kernel around the user's body. The library chooses the copies
 * that it works on, in src/algorithms/array_reduce.c.
 */
#ifndef WEFT_DETAIL_ARRAY_REDUCE_H
#define WEFT_DETAIL_ARRAY_REDUCE_H

#include <weft/team.h>

typedef enum {
    WEFT_IN_COPIES,  /* each thread has one */
    WEFT_IN_SCRATCH, /* a GPU's threads have theirs in scratch, and each team joins those into one
                      */
    WEFT_JOIN_COPIES /* a GPU ends with a team for each element */
} weft_array_phase;

typedef struct {
    char *array;
    int64_t length;
    int64_t count; /* of the items */
    char *copies;
    int64_t copy_count, pitch, scratch_pitch;
    weft_array_phase phase;
    weft_interval dim[WEFT_MAX_RANK];
} weft_array_plan;

typedef void weft_row_joiner(void *restrict left, const void *restrict right, int64_t length);

typedef struct {
    weft_launch launch; /* without its range, which is in the plan */
    weft_array_plan *plan;
    int rank;
    size_t size, alignment;
    weft_row_joiner *join_rows;
} weft_array_launch;

WEFT_API weft_status weft_dispatch_array(const weft_array_launch *request);

WEFT_INLINE void weft_set_identities(const weft_body *body, char *row, int64_t length) {
    for (size_t j = 0; j < (size_t)length; j++) body->identity(row + j * body->value_size);
}

WEFT_INLINE void weft_cpu_reduce_array(weft_team team, const weft_body *body,
                                       const weft_array_plan *plan, const void *arguments,
                                       void *spare WEFT_UNUSED) {
    const weft_sharers teams = {weft_team_index(team), weft_team_count(team), NULL, 0};
    const int64_t count = weft_share_trips(teams, plan->count);
    char *own = plan->copies + weft_team_index(team) * plan->pitch;
    weft_set_identities(body, own, plan->length);
    if (count == 0) return;
    weft_cursor at;
    weft_cursor_seek(&at, body->rank, plan->dim, weft_share_start(teams, plan->count));
    weft_cursor_visit(&at, body, arguments, count, own, true, false);
}

WEFT_INLINE void weft_gpu_join_copies(weft_team team, const weft_body *body,
                                      const weft_array_plan *plan, void *value) {
    const size_t column = (size_t)weft_team_index(team) * body->value_size;
    body->identity(value);
    WEFT_TEAM_EACH(team, copy, plan->copy_count) {
        body->join(value, plan->copies + copy * plan->pitch + column);
    }
    weft_team_meet(team,
                   (weft_collective){WEFT_REDUCTION, body->value_size, body->value_align,
                                     body->identity, body->join, value, NULL, 0},
                   NULL);
    WEFT_TEAM_SINGLE(team) __builtin_memcpy(plan->array + column, value, body->value_size);
}

WEFT_INLINE void weft_gpu_reduce_array(weft_team team, const weft_body *body,
                                       const weft_array_plan *plan, const void *arguments,
                                       void *value) {
    const int64_t rank = weft_team_rank(team), size = weft_team_size(team),
                  thread = weft_team_index(team) * size + rank, pitch = plan->scratch_pitch;
    if (plan->phase == WEFT_JOIN_COPIES) {
        weft_gpu_join_copies(team, body, plan, value);
        return;
    }
    char *rows = weft_team_scratch(team, (size_t)(size * pitch), body->value_align);
    char *own =
        plan->phase == WEFT_IN_SCRATCH ? rows + rank * pitch : plan->copies + thread * plan->pitch;
    weft_set_identities(body, own, plan->length);
    for (int64_t item = thread; item < plan->count; item += weft_team_count(team) * size) {
        weft_cursor at;
        weft_cursor_seek(&at, body->rank, plan->dim, item);
        body->call(arguments, at.index, own, true);
    }
    if (plan->phase != WEFT_IN_SCRATCH) return;
    weft_team_barrier(team);
    WEFT_TEAM_EACH(team, j, plan->length) {
        const size_t column = (size_t)j * body->value_size;
        body->identity(value);
        for (int64_t row = 0; row < size; row++) body->join(value, rows + row * pitch + column);
        __builtin_memcpy(plan->copies + weft_team_index(team) * plan->pitch + column, value,
                         body->value_size);
    }
}

// clang-format off

#ifdef WEFT_DEVICE_PASS
#define WEFT_TUNED_rows
#else
#define WEFT_TUNED_rows WEFT_TUNED_for
#endif

#define WEFT_DEFINE_ROW_JOINER(k, type, join)                                                      \
    WEFT_TUNED_rows static inline void weft_join_rows_of_##k(                                      \
            void *restrict weft_left, const void *restrict weft_right, int64_t weft_length) {      \
        for (int64_t weft_j = 0; weft_j < weft_length; weft_j++)                                   \
            join((type *)weft_left + weft_j, (const type *)weft_right + weft_j);                   \
    }

#define WEFT_ARRAY_FUNCTION(k, indices, reducer, array, ...)                                       \
    WEFT_INLINE void weft_user_of_##k(WEFT_INDEX_PARAMETERS indices,                               \
                                      weft_value(reducer) *restrict array WEFT_UNUSED              \
                                      WEFT_PARAMETERS(__VA_ARGS__))

#define WEFT_DEFINE_ARRAY_REDUCTION(k, indices, partial, ...)                                      \
    WEFT_DEFINE_ON_ARRAY(k, indices, WEFT_REDUCER_IN partial, WEFT_NAME partial, __VA_ARGS__)
#define WEFT_DEFINE_ON_ARRAY(k, indices, reducer, array_name, ...)                                 \
    WEFT_ARRAY_FUNCTION(k, indices, reducer, array_name, __VA_ARGS__);                             \
    WEFT_CALLBACK void weft_visit_of_##k(const void *, const int64_t *, void *, bool);             \
    static const weft_body weft_inner_body_of_##k = {                                              \
        .rank = WEFT_COUNT indices, .value_size = sizeof(weft_value(reducer)),                     \
        .value_align = _Alignof(weft_value(reducer)), .call = weft_visit_of_##k,                   \
        .identity = WEFT_CAT(weft_identity_of_, reducer), .join = WEFT_CAT(weft_join_of_, reducer)}; \
    WEFT_DEFINE_PLANNED(for, k, (team, weft_own_team), (weft_none), weft_array_plan, __VA_ARGS__) { \
        const weft_frame_of_##k weft_frame = WEFT_FRAME(WEFT_AFTER_PLAN(~, __VA_ARGS__));          \
        weft_value(reducer) weft_spare;                                                            \
        WEFT_ON_THIS_SIDE(reduce_array)(weft_own_team, &weft_inner_body_of_##k, &weft_plan,        \
                                        &weft_frame, &weft_spare);                                 \
    }                                                                                              \
    WEFT_CALLBACK void weft_visit_of_##k(const void *weft_arguments, const int64_t *weft_index,    \
                                         void *weft_array, bool weft_final WEFT_UNUSED) {          \
        const weft_frame_of_##k *weft_frame WEFT_UNUSED = weft_arguments;                          \
        weft_user_of_##k(WEFT_PLACE_GIVEN_box indices,                                             \
                         weft_array WEFT_FIELDS(weft_frame, __VA_ARGS__));                         \
    }                                                                                              \
    WEFT_DEFINE_ROW_JOINER(k, weft_value(reducer), WEFT_CAT(weft_join_of_, reducer))               \
    WEFT_INLINE weft_status weft_reduce_array_of_##k(                                              \
            weft_policy weft_where, WEFT_RANGE_FOR_box indices weft_indices,                       \
            weft_value(reducer) *weft_array, int64_t weft_elements WEFT_PARAMETERS(__VA_ARGS__),   \
            weft_no_more_arguments weft_end WEFT_UNUSED) {                                         \
        weft_frame_of_##k weft_frame = WEFT_PLANNED_FRAME(                                         \
            (.array = (char *)weft_array, .length = weft_elements), __VA_ARGS__);                  \
        __builtin_memcpy(weft_frame.weft_plan.dim, weft_indices.dim, sizeof weft_indices.dim);     \
        return weft_dispatch_array(&(weft_array_launch){                                           \
            {weft_where, WEFT_KERNEL(k), NULL, &weft_frame, NULL, NULL}, &weft_frame.weft_plan,    \
            WEFT_COUNT indices, sizeof *weft_array, _Alignof(weft_value(reducer)),                 \
            weft_join_rows_of_##k});                                                               \
    }                                                                                              \
    WEFT_ARRAY_FUNCTION(k, indices, reducer, array_name, __VA_ARGS__)

// clang-format on

#endif
