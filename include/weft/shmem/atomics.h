/* The table of atomic memory operations. */
#ifndef WEFT_SHMEM_ATOMICS_H
#define WEFT_SHMEM_ATOMICS_H

/* clang-format off */
#define WEFT_SHMEM_APPLY(operation, T, address, operands, old)                                     \
    weft_shmem_atomic(WEFT_SHMEM_TARGET, operation, address, sizeof(T), operands, old)

/* A routine that returns the old value, and its non-blocking form, which stores it. */
#define WEFT_SHMEM_FETCHING(X, prefix, name, T, parameters, prelude, operation, address, operands) \
    WEFT_SHMEM_TWINS(X, T, prefix, name, parameters,                                               \
        T old; prelude WEFT_SHMEM_APPLY(operation, T, address, operands, &old); return old)        \
    WEFT_SHMEM_TWINS(X, void, prefix, name##_nbi, (T *fetch, WEFT_OPEN parameters),                \
        prelude WEFT_SHMEM_APPLY(operation, T, address, operands, fetch))

#define WEFT_SHMEM_UPDATES(X, prefix, name, T, verb, operation)                                    \
    WEFT_SHMEM_TWINS(X, void, prefix, name##_atomic##verb, (T *dest, T value, int pe),             \
        WEFT_SHMEM_APPLY(operation, T, dest, &value, NULL))                                        \
    WEFT_SHMEM_FETCHING(X, prefix, name##_atomic_fetch##verb, T, (T *dest, T value, int pe), ,     \
        operation, dest, &value)

#define WEFT_SHMEM_EXTENDED_ATOMICS(X, name, T)                                                    \
    WEFT_SHMEM_TWINS(X, void, shmem, name##_atomic_set, (T *dest, T value, int pe),                \
        WEFT_SHMEM_APPLY(WEFT_SHMEM_SET, T, dest, &value, NULL))                                              \
    WEFT_SHMEM_FETCHING(X, shmem, name##_atomic_fetch, T, (const T *source, int pe), ,             \
        WEFT_SHMEM_FETCH, source, NULL)                                                                       \
    WEFT_SHMEM_FETCHING(X, shmem, name##_atomic_swap, T, (T *dest, T value, int pe), ,             \
        WEFT_SHMEM_SWAP, dest, &value)

#define WEFT_SHMEM_STANDARD_ATOMICS(X, name, T)                                                    \
    WEFT_SHMEM_UPDATES(X, shmem, name, T, _add, WEFT_SHMEM_ADD)                                               \
    WEFT_SHMEM_TWINS(X, void, shmem, name##_atomic_inc, (T *dest, int pe),                         \
        const T one = 1; WEFT_SHMEM_APPLY(WEFT_SHMEM_ADD, T, dest, &one, NULL))                               \
    WEFT_SHMEM_FETCHING(X, shmem, name##_atomic_fetch_inc, T, (T *dest, int pe),                   \
        const T one = 1;, WEFT_SHMEM_ADD, dest, &one)                                                         \
    WEFT_SHMEM_FETCHING(X, shmem, name##_atomic_compare_swap, T,                                   \
        (T *dest, T cond, T value, int pe),                                                        \
        T both[2]; both[0] = value; both[1] = cond;, WEFT_SHMEM_COMPARE_SWAP, dest, both)

#define WEFT_SHMEM_BITWISE_ATOMICS(X, name, T)                                                     \
    WEFT_SHMEM_UPDATES(X, shmem, name, T, _and, WEFT_SHMEM_AND)                                               \
    WEFT_SHMEM_UPDATES(X, shmem, name, T, _or, WEFT_SHMEM_OR)                                                 \
    WEFT_SHMEM_UPDATES(X, shmem, name, T, _xor, WEFT_SHMEM_XOR)

/* The deprecated names, which have no "atomic" and take no context. */
#define WEFT_SHMEM_OLD_STORING(X, name, T, parameters, prelude, operation, operands) \
    X(void, shmem##name, parameters, shmem_ctx_t ctx = SHMEM_CTX_DEFAULT; \
        prelude WEFT_SHMEM_APPLY(operation, T, dest, operands, NULL))
#define WEFT_SHMEM_OLD_FETCHING(X, name, T, parameters, prelude, operation, operands) \
    X(T, shmem##name, parameters, shmem_ctx_t ctx = SHMEM_CTX_DEFAULT; \
        T old; prelude WEFT_SHMEM_APPLY(operation, T, dest, operands, &old); return old)

#define WEFT_SHMEM_OLD_EXTENDED_ATOMICS(X, name, T) \
    WEFT_SHMEM_OLD_STORING(X, name##_set, T, (T *dest, T value, int pe), , WEFT_SHMEM_SET, &value) \
    WEFT_SHMEM_OLD_FETCHING(X, name##_fetch, T, (const T *dest, int pe), , WEFT_SHMEM_FETCH, NULL) \
    WEFT_SHMEM_OLD_FETCHING(X, name##_swap, T, (T *dest, T value, int pe), , WEFT_SHMEM_SWAP, &value)
#define WEFT_SHMEM_OLD_ATOMICS(X, name, T) \
    WEFT_SHMEM_OLD_EXTENDED_ATOMICS(X, name, T) \
    WEFT_SHMEM_OLD_STORING(X, name##_add, T, (T *dest, T value, int pe), , WEFT_SHMEM_ADD, &value) \
    WEFT_SHMEM_OLD_FETCHING(X, name##_fadd, T, (T *dest, T value, int pe), , \
        WEFT_SHMEM_ADD, &value) \
    WEFT_SHMEM_OLD_STORING(X, name##_inc, T, (T *dest, int pe), \
        const T one = 1;, WEFT_SHMEM_ADD, &one) \
    WEFT_SHMEM_OLD_FETCHING(X, name##_finc, T, (T *dest, int pe), \
        const T one = 1;, WEFT_SHMEM_ADD, &one) \
    WEFT_SHMEM_OLD_FETCHING(X, name##_cswap, T, (T *dest, T cond, T value, int pe), \
        T both[2]; both[0] = value; both[1] = cond;, WEFT_SHMEM_COMPARE_SWAP, both)

#define WEFT_SHMEM_ATOMICS(X)                                                                      \
    WEFT_SHMEM_EXTENDED_AMO_TYPES(WEFT_SHMEM_EXTENDED_ATOMICS, X)                                  \
    WEFT_SHMEM_AMO_TYPES(WEFT_SHMEM_STANDARD_ATOMICS, X)                                           \
    WEFT_SHMEM_BITWISE_AMO_TYPES(WEFT_SHMEM_BITWISE_ATOMICS, X)                                    \
    WEFT_SHMEM_FLOATS(WEFT_SHMEM_OLD_EXTENDED_ATOMICS, X)                                          \
    WEFT_SHMEM_WIDE_SIGNED(WEFT_SHMEM_OLD_ATOMICS, X)
/* clang-format on */

#endif
