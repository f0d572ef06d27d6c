/* OpenSHMEM's profiling interface: every routine again, with a "p" before its name. */
#ifndef WEFT_PSHMEM_H
#define WEFT_PSHMEM_H

#ifndef WEFT_SHMEM_NO_INLINE
#define WEFT_SHMEM_NO_INLINE /* a profiler defines the routines itself */
#endif
#include <shmemx.h>

#define WEFT_PSHMEM_PLAIN(name) WEFT_API __typeof__(name) p##name;
#define WEFT_PSHMEM_PROTOTYPE(result, name, parameters, ...) WEFT_API result p##name parameters;

#ifdef __cplusplus
extern "C" {
#endif

WEFT_SHMEM_PLAIN_ROUTINES(WEFT_PSHMEM_PLAIN)
WEFT_SHMEM_SMALL_ROUTINES(WEFT_PSHMEM_PROTOTYPE)
WEFT_SHMEM_LARGE_ROUTINES(WEFT_PSHMEM_PROTOTYPE)
WEFT_SHMEMX_ROUTINES(WEFT_PSHMEM_PROTOTYPE)

#ifdef __cplusplus
}
#endif

#endif
