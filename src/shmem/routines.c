/* The library's own copy of every routine in the tables, under both of its names. */
#include "shmem/collectives.h"
#include "shmem/waits.h"

#include <shmemx.h>

#define DEFINITION(result, name, parameters, ...) \
    result name parameters { __VA_ARGS__; }       \
    PROFILED(name);

WEFT_SHMEM_SMALL_ROUTINES(DEFINITION)
WEFT_SHMEM_LARGE_ROUTINES(DEFINITION)
WEFT_SHMEMX_ROUTINES(DEFINITION)
