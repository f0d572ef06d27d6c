/*
 * A table calls X(result, name, (parameters), body) for each of its routines, and so gives their
 * prototypes, their inline definitions, the library's definitions and the profiling names.
 * The bodies of large routines are compiled only in the library.
 */
#ifndef WEFT_SHMEM_TABLES_H
#define WEFT_SHMEM_TABLES_H

#include <weft/detail/preprocessor.h>
#include <weft/detail/shmem_operations.h>
#include <weft/shmem/atomics.h>
#include <weft/shmem/collectives.h>
#include <weft/shmem/rma.h>
#include <weft/shmem/types.h>
#include <weft/shmem/waits.h>

/* clang-format off */
#define WEFT_SHMEM_SMALL_ROUTINES(X) WEFT_SHMEM_RMA(X) WEFT_SHMEM_ORDERING(X) WEFT_SHMEM_ATOMICS(X)
#define WEFT_SHMEM_LARGE_ROUTINES(X)                                                               \
    WEFT_SHMEM_STRIDED_RMA(X) WEFT_SHMEM_WAITS(X) WEFT_SHMEM_COLLECTIVES(X)

/* Those that shmem.h spells out. */
#define WEFT_SHMEM_PLAIN_ROUTINES(X)                                                               \
    X(shmem_init) X(shmem_init_thread) X(shmem_finalize) X(shmem_global_exit)                      \
    X(shmem_query_initialized) X(shmem_info_get_version) X(shmem_info_get_name) X(shmem_my_pe)     \
    X(shmem_n_pes) X(shmem_query_thread) X(shmem_pe_accessible) X(shmem_addr_accessible)           \
    X(shmem_ptr) X(shmem_team_ptr) X(shmem_pcontrol) X(shmem_malloc) X(shmem_malloc_with_hints)    \
    X(shmem_calloc) X(shmem_align) X(shmem_realloc) X(shmem_free) X(shmem_team_my_pe)              \
    X(shmem_team_n_pes) X(shmem_team_get_config) X(shmem_team_translate_pe)                        \
    X(shmem_team_split_strided) X(shmem_team_split_2d) X(shmem_team_destroy) X(shmem_ctx_create)   \
    X(shmem_team_create_ctx) X(shmem_ctx_destroy) X(shmem_ctx_get_team)                            \
    X(shmem_ctx_session_start) X(shmem_ctx_session_stop) X(shmem_barrier_all) X(shmem_sync_all)    \
    X(shmem_team_sync) X(shmem_set_lock) X(shmem_test_lock) X(shmem_clear_lock) X(start_pes)       \
    X(_my_pe) X(_num_pes) X(shmalloc) X(shmemalign) X(shrealloc) X(shfree) X(shmem_barrier)        \
    X(shmem_sync)

/* A routine on the default context, and its twin that takes one. Either body sees `ctx`. */
#define WEFT_SHMEM_TWINS(X, result, prefix, name, parameters, ...)                                 \
    X(result, prefix##name, parameters, shmem_ctx_t ctx = SHMEM_CTX_DEFAULT; __VA_ARGS__)          \
    X(result, prefix##_ctx##name, (shmem_ctx_t ctx, WEFT_OPEN parameters), __VA_ARGS__)
/* clang-format on */

/* Whom such a body addresses, and the name for its errors. */
#define WEFT_SHMEM_TARGET weft_shmem_target_of(__extension__ __func__, ctx, pe)

#define WEFT_SHMEM_PROTOTYPE(result, name, parameters, ...) WEFT_API result name parameters;

/* A call that is not inlined goes to the library, as does a routine's address. */
#if defined(__OPTIMIZE__) && !defined(WEFT_SHMEM_NO_INLINE) && !defined(WEFT_SHMEM_LIBRARY) && \
    !defined(WEFT_DEVICE_PASS)
#define WEFT_SHMEM_SMALL_FORM(result, name, parameters, ...)                            \
    WEFT_API extern __inline__ __attribute__((__gnu_inline__)) result name parameters { \
        __VA_ARGS__;                                                                    \
    }
#else
#define WEFT_SHMEM_SMALL_FORM WEFT_SHMEM_PROTOTYPE
#endif

#endif
