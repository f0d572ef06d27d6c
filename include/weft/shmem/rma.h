/*
 * The table of puts, gets, signals and ordering. Every transfer is done when its call returns, so
 * the non-blocking routines are the blocking ones.
 */
#ifndef WEFT_SHMEM_RMA_H
#define WEFT_SHMEM_RMA_H

/* clang-format off */
#define WEFT_SHMEM_TRANSFERS(X, put, get, put_signal, T, size)                                     \
    WEFT_SHMEM_TWINS(X, void, shmem, put, (T *dest, const T *source, size_t nelems, int pe),       \
        weft_shmem_put(WEFT_SHMEM_TARGET, dest, source, weft_shmem_bytes(nelems, size)))           \
    WEFT_SHMEM_TWINS(X, void, shmem, get, (T *dest, const T *source, size_t nelems, int pe),       \
        weft_shmem_get(WEFT_SHMEM_TARGET, dest, source, weft_shmem_bytes(nelems, size)))           \
    WEFT_SHMEM_TWINS(X, void, shmem, put_signal,                                                   \
        (T *dest, const T *source, size_t nelems, uint64_t *sig_addr, uint64_t sig_value,          \
         int sig_op, int pe),                                                                      \
        weft_shmem_put_signal(WEFT_SHMEM_TARGET, dest, source, weft_shmem_bytes(nelems, size),     \
                              sig_addr, sig_value, sig_op))

#define WEFT_SHMEM_TYPED_RMA(X, name, T)                                                           \
    WEFT_SHMEM_TRANSFERS(X, name##_put, name##_get, name##_put_signal, T, sizeof(T))               \
    WEFT_SHMEM_TRANSFERS(X, name##_put_nbi, name##_get_nbi, name##_put_signal_nbi, T, sizeof(T))   \
    WEFT_SHMEM_TWINS(X, void, shmem, name##_p, (T *dest, T value, int pe),                         \
        weft_shmem_put(WEFT_SHMEM_TARGET, dest, &value, sizeof(T)))                                \
    WEFT_SHMEM_TWINS(X, T, shmem, name##_g, (const T *source, int pe),                             \
        T value; weft_shmem_get_one(WEFT_SHMEM_TARGET, &value, source, sizeof(T)); return value)

#define WEFT_SHMEM_UNTYPED_RMA(X, suffix, size)                                                    \
    WEFT_SHMEM_TRANSFERS(X, _put##suffix, _get##suffix, _put##suffix##_signal, void, size)         \
    WEFT_SHMEM_TRANSFERS(X, _put##suffix##_nbi, _get##suffix##_nbi, _put##suffix##_signal_nbi,     \
                         void, size)
#define WEFT_SHMEM_SIZED_RMA(X, bits) WEFT_SHMEM_UNTYPED_RMA(X, bits, bits / 8)

#define WEFT_SHMEM_RMA(X)                                                                          \
    WEFT_SHMEM_RMA_TYPES(WEFT_SHMEM_TYPED_RMA, X)                                                  \
    WEFT_SHMEM_WIDTHS(WEFT_SHMEM_SIZED_RMA, X)                                                     \
    WEFT_SHMEM_UNTYPED_RMA(X, mem, 1)                                                              \
    WEFT_SHMEM_TWINS(X, void, shmem, _signal_set,                                                  \
        (uint64_t *sig_addr, uint64_t sig_value, int pe),                                          \
        weft_shmem_atomic(WEFT_SHMEM_TARGET, WEFT_SHMEM_SET, 8, sig_addr, &sig_value, NULL, NULL)) \
    WEFT_SHMEM_TWINS(X, void, shmem, _signal_add,                                                  \
        (uint64_t *sig_addr, uint64_t sig_value, int pe),                                          \
        weft_shmem_atomic(WEFT_SHMEM_TARGET, WEFT_SHMEM_ADD, 8, sig_addr, &sig_value, NULL, NULL)) \
    X(uint64_t, shmem_signal_fetch, (const uint64_t *sig_addr),                                    \
        shmem_ctx_t ctx = SHMEM_CTX_DEFAULT; const int pe = weft_shmem_here->my_pe; uint64_t old;  \
        weft_shmem_atomic(WEFT_SHMEM_TARGET, WEFT_SHMEM_FETCH, 8, sig_addr, NULL, NULL, &old);     \
        return old)

#define WEFT_SHMEM_ORDERING(X)                                                                     \
    X(void, shmem_fence, (void), weft_shmem_fence(__extension__ __func__))                         \
    X(void, shmem_quiet, (void), weft_shmem_quiet(__extension__ __func__))                         \
    X(void, shmem_ctx_fence, (shmem_ctx_t ctx),                                                    \
        (void)ctx; weft_shmem_fence(__extension__ __func__))                                       \
    X(void, shmem_ctx_quiet, (shmem_ctx_t ctx),                                                    \
        (void)ctx; weft_shmem_quiet(__extension__ __func__))                                       \
    WEFT_SHMEM_TWINS(X, void, shmem, _pe_quiet, (const int *target_pes, size_t npes),              \
        weft_shmem_quiet_pes(__extension__ __func__, ctx, target_pes, npes))

#define WEFT_SHMEM_STRIDED(X, single, blocked, operation, T, size)                                 \
    WEFT_SHMEM_TWINS(X, void, shmem, single,                                                       \
        (T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe),           \
        operation(WEFT_SHMEM_TARGET, dest, source,                                                 \
                  (weft_shmem_strides){size, dst, sst, 1, nelems}))                                \
    WEFT_SHMEM_TWINS(X, void, shmem, blocked,                                                      \
        (T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks,     \
         int pe),                                                                                  \
        operation(WEFT_SHMEM_TARGET, dest, source,                                                 \
                  (weft_shmem_strides){size, dst, sst, bsize, nblocks}))

#define WEFT_SHMEM_TYPED_STRIDED(X, name, T)                                                       \
    WEFT_SHMEM_STRIDED(X, name##_iput, name##_ibput, weft_shmem_put_strided, T, sizeof(T))         \
    WEFT_SHMEM_STRIDED(X, name##_iget, name##_ibget, weft_shmem_get_strided, T, sizeof(T))
#define WEFT_SHMEM_SIZED_STRIDED(X, bits)                                                          \
    WEFT_SHMEM_STRIDED(X, _iput##bits, _ibput##bits, weft_shmem_put_strided, void, bits / 8)       \
    WEFT_SHMEM_STRIDED(X, _iget##bits, _ibget##bits, weft_shmem_get_strided, void, bits / 8)

#define WEFT_SHMEM_STRIDED_RMA(X)                                                                  \
    WEFT_SHMEM_RMA_TYPES(WEFT_SHMEM_TYPED_STRIDED, X)                                              \
    WEFT_SHMEM_WIDTHS(WEFT_SHMEM_SIZED_STRIDED, X)
/* clang-format on */

#endif
