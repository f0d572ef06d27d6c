/* The table of atomic memory operations. */
#ifndef WEFT_SHMEM_ATOMICS_H
#define WEFT_SHMEM_ATOMICS_H

/* clang-format off */
/* `operands` is the address, the value and the expected value, in parentheses. */
#define WEFT_SHMEM_APPLY(operation, T, operands, old)                                              \
    weft_shmem_atomic(WEFT_SHMEM_TARGET, operation, sizeof(T), WEFT_OPEN operands, old)

#define WEFT_SHMEM_STORING(X, prefix, name, T, parameters, operation, operands)                    \
    WEFT_SHMEM_TWINS(X, void, prefix, name, parameters,                                            \
        WEFT_SHMEM_APPLY(operation, T, operands, NULL))

/* A routine that returns the old value, and its non-blocking form, which stores it. */
#define WEFT_SHMEM_FETCHING(X, prefix, name, T, parameters, operation, operands)                   \
    WEFT_SHMEM_TWINS(X, T, prefix, name, parameters,                                               \
        T old; WEFT_SHMEM_APPLY(operation, T, operands, &old); return old)                         \
    WEFT_SHMEM_TWINS(X, void, prefix, name##_nbi, (T *fetch, WEFT_OPEN parameters),                \
        WEFT_SHMEM_APPLY(operation, T, operands, fetch))

#define WEFT_SHMEM_UPDATES(X, prefix, name, T, verb, operation)                                    \
    WEFT_SHMEM_STORING(X, prefix, name##_atomic##verb, T, (T *dest, T value, int pe),              \
        operation, (dest, &value, NULL))                                                           \
    WEFT_SHMEM_FETCHING(X, prefix, name##_atomic_fetch##verb, T, (T *dest, T value, int pe),       \
        operation, (dest, &value, NULL))

#define WEFT_SHMEM_EXTENDED_ATOMICS(X, name, T)                                                    \
    WEFT_SHMEM_STORING(X, shmem, name##_atomic_set, T, (T *dest, T value, int pe),                 \
        WEFT_SHMEM_SET, (dest, &value, NULL))                                                      \
    WEFT_SHMEM_FETCHING(X, shmem, name##_atomic_fetch, T, (const T *source, int pe),               \
        WEFT_SHMEM_FETCH, (source, NULL, NULL))                                                    \
    WEFT_SHMEM_FETCHING(X, shmem, name##_atomic_swap, T, (T *dest, T value, int pe),               \
        WEFT_SHMEM_SWAP, (dest, &value, NULL))

#define WEFT_SHMEM_STANDARD_ATOMICS(X, name, T)                                                    \
    WEFT_SHMEM_UPDATES(X, shmem, name, T, _add, WEFT_SHMEM_ADD)                                    \
    WEFT_SHMEM_STORING(X, shmem, name##_atomic_inc, T, (T *dest, int pe),                          \
        WEFT_SHMEM_INC, (dest, NULL, NULL))                                                        \
    WEFT_SHMEM_FETCHING(X, shmem, name##_atomic_fetch_inc, T, (T *dest, int pe),                   \
        WEFT_SHMEM_INC, (dest, NULL, NULL))                                                        \
    WEFT_SHMEM_FETCHING(X, shmem, name##_atomic_compare_swap, T,                                   \
        (T *dest, T cond, T value, int pe), WEFT_SHMEM_COMPARE_SWAP, (dest, &value, &cond))

#define WEFT_SHMEM_BITWISE_ATOMICS(X, name, T)                                                     \
    WEFT_SHMEM_UPDATES(X, shmem, name, T, _and, WEFT_SHMEM_AND)                                    \
    WEFT_SHMEM_UPDATES(X, shmem, name, T, _or, WEFT_SHMEM_OR)                                      \
    WEFT_SHMEM_UPDATES(X, shmem, name, T, _xor, WEFT_SHMEM_XOR)

/* The deprecated names, which have no "atomic" and take no context. */
#define WEFT_SHMEM_OLD_STORING(X, name, T, parameters, operation, operands)                        \
    X(void, shmem##name, parameters, shmem_ctx_t ctx = SHMEM_CTX_DEFAULT;                          \
        WEFT_SHMEM_APPLY(operation, T, operands, NULL))
#define WEFT_SHMEM_OLD_FETCHING(X, name, T, parameters, operation, operands)                       \
    X(T, shmem##name, parameters, shmem_ctx_t ctx = SHMEM_CTX_DEFAULT;                             \
        T old; WEFT_SHMEM_APPLY(operation, T, operands, &old); return old)

#define WEFT_SHMEM_OLD_EXTENDED_ATOMICS(X, name, T)                                                \
    WEFT_SHMEM_OLD_STORING(X, name##_set, T, (T *dest, T value, int pe),                           \
        WEFT_SHMEM_SET, (dest, &value, NULL))                                                      \
    WEFT_SHMEM_OLD_FETCHING(X, name##_fetch, T, (const T *source, int pe),                         \
        WEFT_SHMEM_FETCH, (source, NULL, NULL))                                                    \
    WEFT_SHMEM_OLD_FETCHING(X, name##_swap, T, (T *dest, T value, int pe),                         \
        WEFT_SHMEM_SWAP, (dest, &value, NULL))

#define WEFT_SHMEM_OLD_ATOMICS(X, name, T)                                                         \
    WEFT_SHMEM_OLD_EXTENDED_ATOMICS(X, name, T)                                                    \
    WEFT_SHMEM_OLD_STORING(X, name##_add, T, (T *dest, T value, int pe),                           \
        WEFT_SHMEM_ADD, (dest, &value, NULL))                                                      \
    WEFT_SHMEM_OLD_FETCHING(X, name##_fadd, T, (T *dest, T value, int pe),                         \
        WEFT_SHMEM_ADD, (dest, &value, NULL))                                                      \
    WEFT_SHMEM_OLD_STORING(X, name##_inc, T, (T *dest, int pe),                                    \
        WEFT_SHMEM_INC, (dest, NULL, NULL))                                                        \
    WEFT_SHMEM_OLD_FETCHING(X, name##_finc, T, (T *dest, int pe),                                  \
        WEFT_SHMEM_INC, (dest, NULL, NULL))                                                        \
    WEFT_SHMEM_OLD_FETCHING(X, name##_cswap, T, (T *dest, T cond, T value, int pe),                \
        WEFT_SHMEM_COMPARE_SWAP, (dest, &value, &cond))

#define WEFT_SHMEM_ATOMICS(X)                                                                      \
    WEFT_SHMEM_EXTENDED_AMO_TYPES(WEFT_SHMEM_EXTENDED_ATOMICS, X)                                  \
    WEFT_SHMEM_AMO_TYPES(WEFT_SHMEM_STANDARD_ATOMICS, X)                                           \
    WEFT_SHMEM_BITWISE_AMO_TYPES(WEFT_SHMEM_BITWISE_ATOMICS, X)                                    \
    WEFT_SHMEM_FLOATS(WEFT_SHMEM_OLD_EXTENDED_ATOMICS, X)                                          \
    WEFT_SHMEM_WIDE_SIGNED(WEFT_SHMEM_OLD_ATOMICS, X)
/* clang-format on */

#endif
