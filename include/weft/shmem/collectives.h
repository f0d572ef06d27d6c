/* The table of collectives that move or combine data. Each body sees its PEs as `group`. */
#ifndef WEFT_SHMEM_COLLECTIVES_H
#define WEFT_SHMEM_COLLECTIVES_H

/* clang-format off */
#define WEFT_SHMEM_ON_TEAM(X, name, T, parameters, ...)                                            \
    X(int, name, (shmem_team_t team, T *dest, const T *source, WEFT_OPEN parameters),              \
        const weft_shmem_group group = weft_shmem_enter_team(__func__, team); __VA_ARGS__; return 0)

/* Active sets are deprecated. `work` is the parameters that follow the set's. */
#define WEFT_SHMEM_ON_SET(X, name, T, parameters, work, ...)                                       \
    X(void, name,                                                                                  \
        (T *dest, const T *source, WEFT_OPEN parameters, int PE_start, int logPE_stride,           \
         int PE_size, WEFT_OPEN work),                                                             \
        const weft_shmem_group group =                                                             \
            weft_shmem_enter_set(__func__, PE_start, logPE_stride, PE_size, pSync);                \
        __VA_ARGS__; weft_shmem_leave_set(group))

#define WEFT_SHMEM_TEAM_MOVES(X, name, suffix, T, size)                                            \
    WEFT_SHMEM_ON_TEAM(X, shmem##name##_broadcast##suffix, T, (size_t nelems, int PE_root),        \
        weft_shmem_broadcast(group, dest, source, weft_shmem_bytes(nelems, size), PE_root, true))  \
    WEFT_SHMEM_ON_TEAM(X, shmem##name##_collect##suffix, T, (size_t nelems),                       \
        weft_shmem_collect(group, dest, source, weft_shmem_bytes(nelems, size), false))            \
    WEFT_SHMEM_ON_TEAM(X, shmem##name##_fcollect##suffix, T, (size_t nelems),                      \
        weft_shmem_collect(group, dest, source, weft_shmem_bytes(nelems, size), true))             \
    WEFT_SHMEM_ON_TEAM(X, shmem##name##_alltoall##suffix, T, (size_t nelems),                      \
        weft_shmem_alltoall(group, dest, source, (weft_shmem_strides){size, 1, 1, 1, nelems}))     \
    WEFT_SHMEM_ON_TEAM(X, shmem##name##_alltoalls##suffix, T,                                      \
        (ptrdiff_t dst, ptrdiff_t sst, size_t nelems),                                             \
        weft_shmem_alltoall(group, dest, source, (weft_shmem_strides){size, dst, sst, 1, nelems}))
#define WEFT_SHMEM_TYPED_MOVES(X, name, T) WEFT_SHMEM_TEAM_MOVES(X, name, , T, sizeof(T))

#define WEFT_SHMEM_SET_MOVES(X, bits, size)                                                        \
    WEFT_SHMEM_ON_SET(X, shmem_broadcast##bits, void, (size_t nelems, int PE_root), (long *pSync), \
        weft_shmem_broadcast(group, dest, source, weft_shmem_bytes(nelems, size), PE_root, false)) \
    WEFT_SHMEM_ON_SET(X, shmem_collect##bits, void, (size_t nelems), (long *pSync),                \
        weft_shmem_collect(group, dest, source, weft_shmem_bytes(nelems, size), false))            \
    WEFT_SHMEM_ON_SET(X, shmem_fcollect##bits, void, (size_t nelems), (long *pSync),               \
        weft_shmem_collect(group, dest, source, weft_shmem_bytes(nelems, size), true))             \
    WEFT_SHMEM_ON_SET(X, shmem_alltoall##bits, void, (size_t nelems), (long *pSync),               \
        weft_shmem_alltoall(group, dest, source, (weft_shmem_strides){size, 1, 1, 1, nelems}))     \
    WEFT_SHMEM_ON_SET(X, shmem_alltoalls##bits, void,                                              \
        (ptrdiff_t dst, ptrdiff_t sst, size_t nelems), (long *pSync),                              \
        weft_shmem_alltoall(group, dest, source, (weft_shmem_strides){size, dst, sst, 1, nelems}))

#define WEFT_SHMEM_FOLD(T, operation, reach, count)                                                \
    weft_shmem_fold(group, dest, source, (size_t)(count), sizeof(T),                               \
                    weft_shmem_combiner(WEFT_KIND_OF((T)0), sizeof(T), operation), reach)

#define WEFT_SHMEM_TEAM_REDUCTION(X, stem, T, operation)                                           \
    WEFT_SHMEM_ON_TEAM(X, stem##reduce, T, (size_t nreduce),                                       \
        WEFT_SHMEM_FOLD(T, operation, WEFT_SHMEM_ALL_PES, nreduce))
#define WEFT_SHMEM_SET_REDUCTION(X, stem, T, operation)                                            \
    WEFT_SHMEM_ON_SET(X, stem##to_all, T, (int nreduce), (T *pWrk, long *pSync),                   \
        (void)pWrk; WEFT_SHMEM_FOLD(T, operation, WEFT_SHMEM_ALL_PES, nreduce))

/* These take the form of their reductions with X, as a pair. */
#define WEFT_SHMEM_REDUCTION(pair, stem, T, operation)                                             \
    WEFT_SHMEM_REDUCTION_OF(WEFT_OPEN pair, stem, T, operation)
#define WEFT_SHMEM_REDUCTION_OF(...) WEFT_SHMEM_REDUCTION_IN(__VA_ARGS__)
#define WEFT_SHMEM_REDUCTION_IN(form, ...) form(__VA_ARGS__)

#define WEFT_SHMEM_BITWISE_REDUCTIONS(pair, name, T)                                               \
    WEFT_SHMEM_REDUCTION(pair, shmem##name##_and_, T, WEFT_SHMEM_FOLD_AND)                         \
    WEFT_SHMEM_REDUCTION(pair, shmem##name##_or_, T, WEFT_SHMEM_FOLD_OR)                           \
    WEFT_SHMEM_REDUCTION(pair, shmem##name##_xor_, T, WEFT_SHMEM_FOLD_XOR)
#define WEFT_SHMEM_ORDER_REDUCTIONS(pair, name, T)                                                 \
    WEFT_SHMEM_REDUCTION(pair, shmem##name##_max_, T, WEFT_SHMEM_FOLD_MAX)                         \
    WEFT_SHMEM_REDUCTION(pair, shmem##name##_min_, T, WEFT_SHMEM_FOLD_MIN)
#define WEFT_SHMEM_SUM_REDUCTIONS(pair, name, T)                                                   \
    WEFT_SHMEM_REDUCTION(pair, shmem##name##_sum_, T, WEFT_SHMEM_FOLD_SUM)                         \
    WEFT_SHMEM_REDUCTION(pair, shmem##name##_prod_, T, WEFT_SHMEM_FOLD_PROD)

#define WEFT_SHMEM_SCANS(X, name, T)                                                               \
    WEFT_SHMEM_ON_TEAM(X, shmem##name##_sum_inscan, T, (size_t nelems),                            \
        WEFT_SHMEM_FOLD(T, WEFT_SHMEM_FOLD_SUM, WEFT_SHMEM_THROUGH_MINE, nelems))                  \
    WEFT_SHMEM_ON_TEAM(X, shmem##name##_sum_exscan, T, (size_t nelems),                            \
        WEFT_SHMEM_FOLD(T, WEFT_SHMEM_FOLD_SUM, WEFT_SHMEM_BEFORE_MINE, nelems))

#define WEFT_SHMEM_SET_ORDER_TYPES(F, X) WEFT_SHMEM_SIGNED(F, X) WEFT_SHMEM_REALS(F, X)
#define WEFT_SHMEM_SET_SUM_TYPES(F, X) WEFT_SHMEM_SET_ORDER_TYPES(F, X) WEFT_SHMEM_COMPLEXES(F, X)

#define WEFT_SHMEM_COLLECTIVES(X)                                                                  \
    WEFT_SHMEM_RMA_TYPES(WEFT_SHMEM_TYPED_MOVES, X)                                                \
    WEFT_SHMEM_TEAM_MOVES(X, , mem, void, 1)                                                       \
    WEFT_SHMEM_BITWISE_REDUCE_TYPES(WEFT_SHMEM_BITWISE_REDUCTIONS, (WEFT_SHMEM_TEAM_REDUCTION, X)) \
    WEFT_SHMEM_RMA_TYPES(WEFT_SHMEM_ORDER_REDUCTIONS, (WEFT_SHMEM_TEAM_REDUCTION, X))              \
    WEFT_SHMEM_SUM_TYPES(WEFT_SHMEM_SUM_REDUCTIONS, (WEFT_SHMEM_TEAM_REDUCTION, X))                \
    WEFT_SHMEM_SUM_TYPES(WEFT_SHMEM_SCANS, X)                                                      \
    WEFT_SHMEM_SET_MOVES(X, 32, 4)                                                                 \
    WEFT_SHMEM_SET_MOVES(X, 64, 8)                                                                 \
    WEFT_SHMEM_SIGNED(WEFT_SHMEM_BITWISE_REDUCTIONS, (WEFT_SHMEM_SET_REDUCTION, X))                \
    WEFT_SHMEM_SET_ORDER_TYPES(WEFT_SHMEM_ORDER_REDUCTIONS, (WEFT_SHMEM_SET_REDUCTION, X))         \
    WEFT_SHMEM_SET_SUM_TYPES(WEFT_SHMEM_SUM_REDUCTIONS, (WEFT_SHMEM_SET_REDUCTION, X))
/* clang-format on */

#endif
