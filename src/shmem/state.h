/* What all of the SHMEM layer shares: its settings, its messages and its profiling names. */
#ifndef WEFT_SHMEM_STATE_H
#define WEFT_SHMEM_STATE_H

#include "base/patience.h"
#include "transport/node.h"

#include <shmem.h>

/* Follows a routine's definition. */
#define PROFILED(name) WEFT_API extern __typeof__(name) p##name __attribute__((alias(#name)))

typedef struct {
    size_t heap_limit; /* SIZE_MAX if there is none */
    bool is_debugging;
} weft_shmem_settings;

/* The same in every PE, once SHMEM has started. */
extern weft_shmem_settings weft_shmem_setting;

/* Reads this PE's. PE 0 also prints what SHMEM_VERSION and SHMEM_INFO ask for. */
void weft_shmem_read_settings(const char *call);

__attribute__((cold, format(printf, 2, 3))) void weft_shmem_say(const char *call,
                                                                const char *format, ...);

/* For the library's own records, without which the PEs could not stay in step. Zeroed. */
void *weft_shmem_record(const char *call, size_t count, size_t size);

/* Starts as zeros. */
typedef struct {
    weft_patience patience;
    int64_t seconds; /* as last reported */
    bool has_heard_farewell;
} weft_shmem_wait;

/* Lets a moment pass. Returns whether it is time to say what the caller is waiting for. */
bool weft_shmem_rest(weft_shmem_wait *wait);

/* Exits as shmem_global_exit has asked. Returns only if another thread is doing so. */
void weft_shmem_depart(void);

/* Where a PE of the world has these bytes. Ends the job unless they are symmetric. */
static inline char *weft_shmem_in_pe(const char *call, int pe, const void *address, size_t bytes,
                                     bool is_written) {
    return weft_shmem_locate(weft_shmem_target_of(call, SHMEM_CTX_DEFAULT, pe), address, bytes,
                             is_written);
}

/* The same in every PE: an offset in the heap, -1 for a constant, and less for a variable. */
int64_t weft_shmem_identity(const void *address);

/* The other way round, in this PE. */
const char *weft_shmem_address_of(int64_t identity, const void *constant);

#endif
