/*
 * From a symmetric address to the same object in another PE. This process maps every PE's heap and
 * static data, so that is an offset, two checks and a table.
 */
#ifndef WEFT_DETAIL_SHMEM_MAP_H
#define WEFT_DETAIL_SHMEM_MAP_H

#include <weft/shmem/constants.h>

#ifdef WEFT_SHMEM_LIBRARY /* whose thousand routines need not each have the translation */
#define WEFT_SHMEM_INLINE static inline __attribute__((always_inline))
#define WEFT_SHMEM_BULKY static inline
#else /* the routines that use these are not static, so they cannot be either */
#define WEFT_SHMEM_INLINE extern __inline__ __attribute__((__gnu_inline__, __always_inline__))
#define WEFT_SHMEM_BULKY WEFT_SHMEM_INLINE
#endif

enum { WEFT_SHMEM_MOST_PES = 1024 }; /* on one machine */

typedef struct {
    uintptr_t start;
    size_t bytes; /* the heap's grows while other threads read it */
    char *in_pe[WEFT_SHMEM_MOST_PES];
} weft_shmem_region;

typedef struct {
    int my_pe, n_pes; /* n_pes is 0 while SHMEM is not initialised, so every check then fails */
    int is_crowded;   /* the PEs take turns on the processors */
    weft_shmem_region heap, statics;
} weft_shmem_map;

/* The PEs of a team or a context, by their numbers in the world. */
typedef struct weft_shmem_members {
    int start, stride, size;
} weft_shmem_members;

typedef struct {
    const char *call;
    shmem_ctx_t ctx;
    int pe;
} weft_shmem_target;

#ifdef __cplusplus
extern "C" {
#endif

/* A pointer, since the linker would copy a variable into the program's symmetric data. */
WEFT_API extern const weft_shmem_map *const weft_shmem_here;

/* Ends the job, unless the address is a constant that is only read, or `bytes` is 0. */
WEFT_API __attribute__((__cold__)) char *weft_shmem_locate_slowly(const char *call, int pe,
                                                                  const void *address, size_t bytes,
                                                                  int is_written);
WEFT_API __attribute__((__cold__, __noreturn__)) void weft_shmem_refuse_pe(const char *call,
                                                                           shmem_ctx_t ctx, int pe);

WEFT_SHMEM_INLINE weft_shmem_target weft_shmem_target_of(const char *call, shmem_ctx_t ctx,
                                                         int pe) {
    weft_shmem_target target;
    target.call = call;
    target.ctx = ctx;
    target.pe = pe;
    return target;
}

WEFT_SHMEM_INLINE int weft_shmem_world_pe(weft_shmem_target to) {
    const int is_default = to.ctx == SHMEM_CTX_DEFAULT;
    const int size = is_default ? weft_shmem_here->n_pes : to.ctx ? to.ctx->size : 0;
    if ((unsigned)to.pe >= (unsigned)size) weft_shmem_refuse_pe(to.call, to.ctx, to.pe);
    return is_default ? to.pe : to.ctx->start + to.pe * to.ctx->stride;
}

/* False for no bytes. */
WEFT_SHMEM_INLINE int weft_shmem_holds(const weft_shmem_region *region, const void *address,
                                       size_t bytes) {
    const size_t offset = (uintptr_t)address - region->start, end = offset + bytes;
    return offset < end && end <= __atomic_load_n(&region->bytes, __ATOMIC_RELAXED);
}

WEFT_SHMEM_INLINE char *weft_shmem_translate(const weft_shmem_region *region, const void *address,
                                             int pe) {
    return region->in_pe[pe] + ((uintptr_t)address - region->start);
}

WEFT_SHMEM_BULKY char *weft_shmem_locate(weft_shmem_target to, const void *address, size_t bytes,
                                         int is_written) {
    const weft_shmem_map *map = weft_shmem_here;
    const int pe = weft_shmem_world_pe(to);
    if (weft_shmem_holds(&map->heap, address, bytes))
        return weft_shmem_translate(&map->heap, address, pe);
    if (weft_shmem_holds(&map->statics, address, bytes))
        return weft_shmem_translate(&map->statics, address, pe);
    return weft_shmem_locate_slowly(to.call, pe, address, bytes, is_written);
}

/* A product too large to hold becomes a size that no region holds. */
WEFT_SHMEM_INLINE size_t weft_shmem_bytes(size_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? ~(size_t)0 >> 1 : bytes;
}

#ifdef __cplusplus
}
#endif

#endif
