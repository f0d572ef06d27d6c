/* Weft's extensions of OpenSHMEM. */
#ifndef WEFT_SHMEMX_H
#define WEFT_SHMEMX_H

#include <shmem.h>

/* Atomic addition to a float or a double, as in shmemx_ctx_double_atomic_fetch_add. */
#define WEFT_SHMEMX_ADDITIONS(X, name, T) \
    WEFT_SHMEM_UPDATES(X, shmemx, name, T, _add, WEFT_SHMEM_ADD_REAL)
#define WEFT_SHMEMX_ROUTINES(X) WEFT_SHMEM_FLOATS(WEFT_SHMEMX_ADDITIONS, X)

#ifdef __cplusplus
extern "C" {
#endif

WEFT_SHMEMX_ROUTINES(WEFT_SHMEM_SMALL_FORM)

#ifdef __cplusplus
}
#endif

#ifdef WEFT_SHMEM_GENERIC_H
#define WEFT_SHMEMX_REAL(routine, ...) \
    WEFT_SHMEM_ANY_CONTEXT(WEFT_SHMEM_FLOATS, shmemx, routine, __VA_ARGS__, ~)(__VA_ARGS__)
#define shmemx_atomic_add(...) WEFT_SHMEMX_REAL(_atomic_add, __VA_ARGS__)
#define shmemx_atomic_fetch_add(...) WEFT_SHMEMX_REAL(_atomic_fetch_add, __VA_ARGS__)
#define shmemx_atomic_fetch_add_nbi(...) WEFT_SHMEMX_REAL(_atomic_fetch_add_nbi, __VA_ARGS__)
#endif

#endif
