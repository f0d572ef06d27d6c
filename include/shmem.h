/*
 * OpenSHMEM 1.6, whose specification is the contract of each routine. The typed routines are in the
 * tables of weft/shmem/. A mistake in a call ends the job with a message, unless noted here.
 *
 * Small operations are inlined in optimised builds. Define WEFT_SHMEM_NO_INLINE to call the library
 * instead, so that a profiler can intercept them.
 */
#ifndef WEFT_SHMEM_H
#define WEFT_SHMEM_H

#include <weft/shmem/constants.h>
#include <weft/shmem/tables.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Set-up. These nest, and can be repeated. Every thread level is provided as requested. */
WEFT_API void shmem_init(void);
WEFT_API int shmem_init_thread(int requested, int *provided);
WEFT_API void shmem_finalize(void);
WEFT_API __attribute__((__noreturn__)) void shmem_global_exit(int status);

/* Queries. The first three work at any time, and the next two also after shmem_finalize. */
WEFT_API void shmem_query_initialized(int *initialized);
WEFT_API void shmem_info_get_version(int *major, int *minor);
WEFT_API void shmem_info_get_name(char *name);
WEFT_API int shmem_my_pe(void);
WEFT_API int shmem_n_pes(void);
WEFT_API void shmem_query_thread(int *provided);
WEFT_API int shmem_pe_accessible(int pe);
WEFT_API int shmem_addr_accessible(const void *addr, int pe);
WEFT_API void *shmem_ptr(const void *dest, int pe);
WEFT_API void *shmem_team_ptr(shmem_team_t team, const void *dest, int pe);
WEFT_API void shmem_pcontrol(int level, ...);

/* The symmetric heap. These are collective. Without room, every PE gets NULL and PE 0 says why. */
WEFT_API void *shmem_malloc(size_t size);
WEFT_API void *shmem_malloc_with_hints(size_t size, long hints);
WEFT_API void *shmem_calloc(size_t count, size_t size);
WEFT_API void *shmem_align(size_t alignment, size_t size);
WEFT_API void *shmem_realloc(void *ptr, size_t size);
WEFT_API void shmem_free(void *ptr);

/* Teams. A split is collective over the parent, and fails on all of its PEs or on none. */
WEFT_API int shmem_team_my_pe(shmem_team_t team);
WEFT_API int shmem_team_n_pes(shmem_team_t team);
WEFT_API int shmem_team_get_config(shmem_team_t team, long config_mask,
                                   shmem_team_config_t *config);
WEFT_API int shmem_team_translate_pe(shmem_team_t src_team, int src_pe, shmem_team_t dest_team);
WEFT_API int shmem_team_split_strided(shmem_team_t parent_team, int start, int stride, int size,
                                      const shmem_team_config_t *config, long config_mask,
                                      shmem_team_t *new_team);
WEFT_API int shmem_team_split_2d(shmem_team_t parent_team, int xrange,
                                 const shmem_team_config_t *xaxis_config, long xaxis_mask,
                                 shmem_team_t *xaxis_team, const shmem_team_config_t *yaxis_config,
                                 long yaxis_mask, shmem_team_t *yaxis_team);
WEFT_API void shmem_team_destroy(shmem_team_t team);

/* Contexts and sessions. A team can have any number of contexts, whatever its configuration. */
WEFT_API int shmem_ctx_create(long options, shmem_ctx_t *ctx);
WEFT_API int shmem_team_create_ctx(shmem_team_t team, long options, shmem_ctx_t *ctx);
WEFT_API void shmem_ctx_destroy(shmem_ctx_t ctx);
WEFT_API int shmem_ctx_get_team(shmem_ctx_t ctx, shmem_team_t *team);
WEFT_API void shmem_ctx_session_start(shmem_ctx_t ctx, long options,
                                      const shmem_ctx_session_config_t *config, long config_mask);
WEFT_API void shmem_ctx_session_stop(shmem_ctx_t ctx);

/* Collective synchronisation. A barrier first finishes the kernels on weft_par's default queue. */
WEFT_API void shmem_barrier_all(void);
WEFT_API void shmem_sync_all(void);
WEFT_API int shmem_team_sync(shmem_team_t team);

/* Locks, which PEs get in the order of asking. */
WEFT_API void shmem_set_lock(long *lock);
WEFT_API int shmem_test_lock(long *lock);
WEFT_API void shmem_clear_lock(long *lock);

/* Deprecated. */
WEFT_API void start_pes(int npes);
WEFT_API int _my_pe(void);   /* NOLINT(bugprone-reserved-identifier) */
WEFT_API int _num_pes(void); /* NOLINT(bugprone-reserved-identifier) */
WEFT_API void *shmalloc(size_t size);
WEFT_API void *shmemalign(size_t alignment, size_t size);
WEFT_API void *shrealloc(void *ptr, size_t size);
WEFT_API void shfree(void *ptr);
WEFT_API void shmem_barrier(int PE_start, int logPE_stride, int PE_size, long *pSync);
WEFT_API void shmem_sync(int PE_start, int logPE_stride, int PE_size, long *pSync);

WEFT_SHMEM_SMALL_ROUTINES(WEFT_SHMEM_SMALL_FORM)
WEFT_SHMEM_LARGE_ROUTINES(WEFT_SHMEM_PROTOTYPE)

#ifdef __cplusplus
}
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L && !defined(WEFT_SHMEM_LIBRARY)
#include <weft/shmem/generic.h>
#endif

#endif
