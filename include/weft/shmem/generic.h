/* The type-generic names of C11. */
#ifndef WEFT_SHMEM_GENERIC_H
#define WEFT_SHMEM_GENERIC_H

/* clang-format off */
#define WEFT_SHMEM_ASSOCIATION(affixes, name, T) , T: WEFT_SHMEM_JOIN(name, WEFT_OPEN affixes)
#define WEFT_SHMEM_JOIN(...) WEFT_SHMEM_JOINED(__VA_ARGS__)
#define WEFT_SHMEM_JOINED(name, prefix, routine) prefix##name##routine

#define WEFT_SHMEM_BY_TYPE(types, prefix, routine, pointer)                                        \
    _Generic(*(pointer) types(WEFT_SHMEM_ASSOCIATION, (prefix, routine)))

/* The pointer that gives the type is the first argument, or follows the context. */
#define WEFT_SHMEM_AFTER_CONTEXT(first, second) _Generic(first, shmem_ctx_t: second, default: first)
#define WEFT_SHMEM_ANY_CONTEXT(types, prefix, routine, first, second, ...)                         \
    _Generic(first,                                                                                \
        shmem_ctx_t: WEFT_SHMEM_BY_TYPE(types, prefix##_ctx, routine,                              \
                                        WEFT_SHMEM_AFTER_CONTEXT(first, second)),                  \
        default: WEFT_SHMEM_BY_TYPE(types, prefix, routine,                                        \
                                    WEFT_SHMEM_AFTER_CONTEXT(first, second)))

#define WEFT_SHMEM_ON_CONTEXT(types, routine, ...)                                                 \
    WEFT_SHMEM_ANY_CONTEXT(WEFT_SHMEM_DISTINCT##types, shmem, routine, __VA_ARGS__, ~)(__VA_ARGS__)
#define WEFT_SHMEM_BY_FIRST(types, routine, first, ...)                                            \
    WEFT_SHMEM_BY_TYPE(types, shmem, routine, first)(first, __VA_ARGS__)
#define WEFT_SHMEM_BY_SECOND(types, routine, team, dest, ...)                                      \
    WEFT_SHMEM_BY_TYPE(WEFT_SHMEM_DISTINCT##types, shmem, routine, dest)(team, dest, __VA_ARGS__)
#define WEFT_SHMEM_WAIT(routine, ...)                                                              \
    WEFT_SHMEM_BY_FIRST(WEFT_SHMEM_DISTINCT_WAIT_TYPES, routine, __VA_ARGS__)

#define WEFT_SHMEM_SIGNAL(routine, first, ...)                                                     \
    _Generic(first, shmem_ctx_t: shmem_ctx##routine, default: shmem##routine)(first, __VA_ARGS__)
#define shmem_sync(...)                                                                            \
    _Generic(WEFT_FIRST(__VA_ARGS__, ~), shmem_team_t: shmem_team_sync, default: shmem_sync)(      \
        __VA_ARGS__)
/* clang-format on */

#define shmem_put(...) WEFT_SHMEM_ON_CONTEXT(_RMA_TYPES, _put, __VA_ARGS__)
#define shmem_put_nbi(...) WEFT_SHMEM_ON_CONTEXT(_RMA_TYPES, _put_nbi, __VA_ARGS__)
#define shmem_get(...) WEFT_SHMEM_ON_CONTEXT(_RMA_TYPES, _get, __VA_ARGS__)
#define shmem_get_nbi(...) WEFT_SHMEM_ON_CONTEXT(_RMA_TYPES, _get_nbi, __VA_ARGS__)
#define shmem_put_signal(...) WEFT_SHMEM_ON_CONTEXT(_RMA_TYPES, _put_signal, __VA_ARGS__)
#define shmem_put_signal_nbi(...) WEFT_SHMEM_ON_CONTEXT(_RMA_TYPES, _put_signal_nbi, __VA_ARGS__)
#define shmem_p(...) WEFT_SHMEM_ON_CONTEXT(_RMA_TYPES, _p, __VA_ARGS__)
#define shmem_g(...) WEFT_SHMEM_ON_CONTEXT(_RMA_TYPES, _g, __VA_ARGS__)
#define shmem_iput(...) WEFT_SHMEM_ON_CONTEXT(_RMA_TYPES, _iput, __VA_ARGS__)
#define shmem_iget(...) WEFT_SHMEM_ON_CONTEXT(_RMA_TYPES, _iget, __VA_ARGS__)
#define shmem_ibput(...) WEFT_SHMEM_ON_CONTEXT(_RMA_TYPES, _ibput, __VA_ARGS__)
#define shmem_ibget(...) WEFT_SHMEM_ON_CONTEXT(_RMA_TYPES, _ibget, __VA_ARGS__)

#define shmem_signal_set(...) WEFT_SHMEM_SIGNAL(_signal_set, __VA_ARGS__)
#define shmem_signal_add(...) WEFT_SHMEM_SIGNAL(_signal_add, __VA_ARGS__)

#define shmem_atomic_set(...) WEFT_SHMEM_ON_CONTEXT(_EXTENDED_AMO_TYPES, _atomic_set, __VA_ARGS__)
#define shmem_atomic_fetch(...) \
    WEFT_SHMEM_ON_CONTEXT(_EXTENDED_AMO_TYPES, _atomic_fetch, __VA_ARGS__)
#define shmem_atomic_fetch_nbi(...) \
    WEFT_SHMEM_ON_CONTEXT(_EXTENDED_AMO_TYPES, _atomic_fetch_nbi, __VA_ARGS__)
#define shmem_atomic_swap(...) WEFT_SHMEM_ON_CONTEXT(_EXTENDED_AMO_TYPES, _atomic_swap, __VA_ARGS__)
#define shmem_atomic_swap_nbi(...) \
    WEFT_SHMEM_ON_CONTEXT(_EXTENDED_AMO_TYPES, _atomic_swap_nbi, __VA_ARGS__)

#define shmem_atomic_inc(...) WEFT_SHMEM_ON_CONTEXT(_AMO_TYPES, _atomic_inc, __VA_ARGS__)
#define shmem_atomic_add(...) WEFT_SHMEM_ON_CONTEXT(_AMO_TYPES, _atomic_add, __VA_ARGS__)
#define shmem_atomic_fetch_inc(...) \
    WEFT_SHMEM_ON_CONTEXT(_AMO_TYPES, _atomic_fetch_inc, __VA_ARGS__)
#define shmem_atomic_fetch_inc_nbi(...) \
    WEFT_SHMEM_ON_CONTEXT(_AMO_TYPES, _atomic_fetch_inc_nbi, __VA_ARGS__)
#define shmem_atomic_fetch_add(...) \
    WEFT_SHMEM_ON_CONTEXT(_AMO_TYPES, _atomic_fetch_add, __VA_ARGS__)
#define shmem_atomic_fetch_add_nbi(...) \
    WEFT_SHMEM_ON_CONTEXT(_AMO_TYPES, _atomic_fetch_add_nbi, __VA_ARGS__)
#define shmem_atomic_compare_swap(...) \
    WEFT_SHMEM_ON_CONTEXT(_AMO_TYPES, _atomic_compare_swap, __VA_ARGS__)
#define shmem_atomic_compare_swap_nbi(...) \
    WEFT_SHMEM_ON_CONTEXT(_AMO_TYPES, _atomic_compare_swap_nbi, __VA_ARGS__)

#define shmem_atomic_and(...) WEFT_SHMEM_ON_CONTEXT(_BITWISE_AMO_TYPES, _atomic_and, __VA_ARGS__)
#define shmem_atomic_fetch_and(...) \
    WEFT_SHMEM_ON_CONTEXT(_BITWISE_AMO_TYPES, _atomic_fetch_and, __VA_ARGS__)
#define shmem_atomic_fetch_and_nbi(...) \
    WEFT_SHMEM_ON_CONTEXT(_BITWISE_AMO_TYPES, _atomic_fetch_and_nbi, __VA_ARGS__)
#define shmem_atomic_or(...) WEFT_SHMEM_ON_CONTEXT(_BITWISE_AMO_TYPES, _atomic_or, __VA_ARGS__)
#define shmem_atomic_fetch_or(...) \
    WEFT_SHMEM_ON_CONTEXT(_BITWISE_AMO_TYPES, _atomic_fetch_or, __VA_ARGS__)
#define shmem_atomic_fetch_or_nbi(...) \
    WEFT_SHMEM_ON_CONTEXT(_BITWISE_AMO_TYPES, _atomic_fetch_or_nbi, __VA_ARGS__)
#define shmem_atomic_xor(...) WEFT_SHMEM_ON_CONTEXT(_BITWISE_AMO_TYPES, _atomic_xor, __VA_ARGS__)
#define shmem_atomic_fetch_xor(...) \
    WEFT_SHMEM_ON_CONTEXT(_BITWISE_AMO_TYPES, _atomic_fetch_xor, __VA_ARGS__)
#define shmem_atomic_fetch_xor_nbi(...) \
    WEFT_SHMEM_ON_CONTEXT(_BITWISE_AMO_TYPES, _atomic_fetch_xor_nbi, __VA_ARGS__)

#define shmem_wait_until(...) WEFT_SHMEM_WAIT(_wait_until, __VA_ARGS__)
#define shmem_wait_until_all(...) WEFT_SHMEM_WAIT(_wait_until_all, __VA_ARGS__)
#define shmem_wait_until_all_vector(...) WEFT_SHMEM_WAIT(_wait_until_all_vector, __VA_ARGS__)
#define shmem_wait_until_any(...) WEFT_SHMEM_WAIT(_wait_until_any, __VA_ARGS__)
#define shmem_wait_until_any_vector(...) WEFT_SHMEM_WAIT(_wait_until_any_vector, __VA_ARGS__)
#define shmem_wait_until_some(...) WEFT_SHMEM_WAIT(_wait_until_some, __VA_ARGS__)
#define shmem_wait_until_some_vector(...) WEFT_SHMEM_WAIT(_wait_until_some_vector, __VA_ARGS__)
#define shmem_test(...) WEFT_SHMEM_WAIT(_test, __VA_ARGS__)
#define shmem_test_all(...) WEFT_SHMEM_WAIT(_test_all, __VA_ARGS__)
#define shmem_test_all_vector(...) WEFT_SHMEM_WAIT(_test_all_vector, __VA_ARGS__)
#define shmem_test_any(...) WEFT_SHMEM_WAIT(_test_any, __VA_ARGS__)
#define shmem_test_any_vector(...) WEFT_SHMEM_WAIT(_test_any_vector, __VA_ARGS__)
#define shmem_test_some(...) WEFT_SHMEM_WAIT(_test_some, __VA_ARGS__)
#define shmem_test_some_vector(...) WEFT_SHMEM_WAIT(_test_some_vector, __VA_ARGS__)

#define shmem_broadcast(...) WEFT_SHMEM_BY_SECOND(_RMA_TYPES, _broadcast, __VA_ARGS__)
#define shmem_collect(...) WEFT_SHMEM_BY_SECOND(_RMA_TYPES, _collect, __VA_ARGS__)
#define shmem_fcollect(...) WEFT_SHMEM_BY_SECOND(_RMA_TYPES, _fcollect, __VA_ARGS__)
#define shmem_alltoall(...) WEFT_SHMEM_BY_SECOND(_RMA_TYPES, _alltoall, __VA_ARGS__)
#define shmem_alltoalls(...) WEFT_SHMEM_BY_SECOND(_RMA_TYPES, _alltoalls, __VA_ARGS__)
#define shmem_max_reduce(...) WEFT_SHMEM_BY_SECOND(_RMA_TYPES, _max_reduce, __VA_ARGS__)
#define shmem_min_reduce(...) WEFT_SHMEM_BY_SECOND(_RMA_TYPES, _min_reduce, __VA_ARGS__)
#define shmem_and_reduce(...) WEFT_SHMEM_BY_SECOND(_BITWISE_REDUCE_TYPES, _and_reduce, __VA_ARGS__)
#define shmem_or_reduce(...) WEFT_SHMEM_BY_SECOND(_BITWISE_REDUCE_TYPES, _or_reduce, __VA_ARGS__)
#define shmem_xor_reduce(...) WEFT_SHMEM_BY_SECOND(_BITWISE_REDUCE_TYPES, _xor_reduce, __VA_ARGS__)
#define shmem_sum_reduce(...) WEFT_SHMEM_BY_SECOND(_SUM_TYPES, _sum_reduce, __VA_ARGS__)
#define shmem_prod_reduce(...) WEFT_SHMEM_BY_SECOND(_SUM_TYPES, _prod_reduce, __VA_ARGS__)
#define shmem_sum_inscan(...) WEFT_SHMEM_BY_SECOND(_SUM_TYPES, _sum_inscan, __VA_ARGS__)
#define shmem_sum_exscan(...) WEFT_SHMEM_BY_SECOND(_SUM_TYPES, _sum_exscan, __VA_ARGS__)

/* Deprecated. */
#define WEFT_SHMEM_OLD_EXTENDED_TYPES(F, X) WEFT_SHMEM_FLOATS(F, X) WEFT_SHMEM_WIDE_SIGNED(F, X)
#define shmem_fetch(...) WEFT_SHMEM_BY_FIRST(WEFT_SHMEM_OLD_EXTENDED_TYPES, _fetch, __VA_ARGS__)
#define shmem_set(...) WEFT_SHMEM_BY_FIRST(WEFT_SHMEM_OLD_EXTENDED_TYPES, _set, __VA_ARGS__)
#define shmem_swap(...) WEFT_SHMEM_BY_FIRST(WEFT_SHMEM_OLD_EXTENDED_TYPES, _swap, __VA_ARGS__)
#define shmem_cswap(...) WEFT_SHMEM_BY_FIRST(WEFT_SHMEM_WIDE_SIGNED, _cswap, __VA_ARGS__)
#define shmem_finc(...) WEFT_SHMEM_BY_FIRST(WEFT_SHMEM_WIDE_SIGNED, _finc, __VA_ARGS__)
#define shmem_inc(...) WEFT_SHMEM_BY_FIRST(WEFT_SHMEM_WIDE_SIGNED, _inc, __VA_ARGS__)
#define shmem_fadd(...) WEFT_SHMEM_BY_FIRST(WEFT_SHMEM_WIDE_SIGNED, _fadd, __VA_ARGS__)
#define shmem_add(...) WEFT_SHMEM_BY_FIRST(WEFT_SHMEM_WIDE_SIGNED, _add, __VA_ARGS__)

#endif
