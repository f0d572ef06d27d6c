/* The table of point-to-point synchronisation. */
#ifndef WEFT_SHMEM_WAITS_H
#define WEFT_SHMEM_WAITS_H

/* clang-format off */
/* `step` is 1 if each variable has a value of its own to be compared with, or else 0. */
#define WEFT_SHMEM_WATCH(T, ivars, nelems, status, cmp, values, step, blocks)                      \
    &(weft_shmem_watch){__func__, {WEFT_KIND_OF((T)0), sizeof(T)}, ivars, nelems, status, cmp,     \
                        values, step, blocks}

#define WEFT_SHMEM_SET_WAITS(X, stem, suffix, T, verdict, give, last, values, step, blocks)        \
    X(verdict, stem##all##suffix, (T *ivars, size_t nelems, const int *status, int cmp, last),     \
        give weft_shmem_all(WEFT_SHMEM_WATCH(T, ivars, nelems, status, cmp, values, step,          \
                                             blocks)))                                             \
    X(size_t, stem##any##suffix, (T *ivars, size_t nelems, const int *status, int cmp, last),      \
        return weft_shmem_any(WEFT_SHMEM_WATCH(T, ivars, nelems, status, cmp, values, step,        \
                                               blocks)))                                           \
    X(size_t, stem##some##suffix,                                                                  \
        (T *ivars, size_t nelems, size_t *indices, const int *status, int cmp, last),              \
        return weft_shmem_some(WEFT_SHMEM_WATCH(T, ivars, nelems, status, cmp, values, step,       \
                                                blocks), indices))

#define WEFT_SHMEM_WAIT_FAMILY(X, single, stem, T, verdict, give, blocks)                          \
    X(verdict, single, (T *ivar, int cmp, T cmp_value),                                            \
        give weft_shmem_one(WEFT_SHMEM_WATCH(T, ivar, 1, NULL, cmp, &cmp_value, 0, blocks), NULL)) \
    WEFT_SHMEM_SET_WAITS(X, stem, , T, verdict, give, T cmp_value, &cmp_value, 0, blocks)          \
    WEFT_SHMEM_SET_WAITS(X, stem, _vector, T, verdict, give, const T *cmp_values, cmp_values, 1,   \
                         blocks)

#define WEFT_SHMEM_TYPED_WAITS(X, name, T)                                                         \
    WEFT_SHMEM_WAIT_FAMILY(X, shmem##name##_wait_until, shmem##name##_wait_until_, T, void, ,       \
                           true)                                                                   \
    WEFT_SHMEM_WAIT_FAMILY(X, shmem##name##_test, shmem##name##_test_, T, int, return, false)

/* Deprecated, like the untyped shmem_wait_until. */
#define WEFT_SHMEM_OLD_WAIT(X, name, T)                                                            \
    X(void, shmem##name##_wait, (T *ivar, T cmp_value),                                            \
        weft_shmem_one(WEFT_SHMEM_WATCH(T, ivar, 1, NULL, SHMEM_CMP_NE, &cmp_value, 0, true), NULL))

#define WEFT_SHMEM_WAITS(X)                                                                        \
    WEFT_SHMEM_WAIT_TYPES(WEFT_SHMEM_TYPED_WAITS, X)                                               \
    WEFT_SHMEM_SIGNED(WEFT_SHMEM_OLD_WAIT, X)                                                      \
    WEFT_SHMEM_OLD_WAIT(X, , long)                                                                 \
    X(void, shmem_wait_until, (long *ivar, int cmp, long cmp_value),                               \
        weft_shmem_one(WEFT_SHMEM_WATCH(long, ivar, 1, NULL, cmp, &cmp_value, 0, true), NULL))     \
    X(uint64_t, shmem_signal_wait_until, (uint64_t *sig_addr, int cmp, uint64_t cmp_value),        \
        uint64_t seen;                                                                             \
        weft_shmem_one(WEFT_SHMEM_WATCH(uint64_t, sig_addr, 1, NULL, cmp, &cmp_value, 0, true),    \
                       &seen);                                                                     \
        return seen)
/* clang-format on */

#endif
