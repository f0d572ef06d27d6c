/* Waiting for variables of this PE to meet a condition, and testing whether they do. */
#ifndef WEFT_SHMEM_WATCHES_H
#define WEFT_SHMEM_WATCHES_H

#include <weft/detail/numbers.h>

typedef struct {
    const char *call;
    weft_key_type type;
    const void *variables;
    size_t count;
    const int *is_excluded; /* or NULL */
    int comparison;
    const void *values;
    size_t step; /* between values, in elements */
    bool blocks;
} weft_shmem_watch;

/* `seen` may be NULL. */
int weft_shmem_one(const weft_shmem_watch *watch, uint64_t *seen);
int weft_shmem_all(const weft_shmem_watch *watch);
size_t weft_shmem_any(const weft_shmem_watch *watch);
size_t weft_shmem_some(const weft_shmem_watch *watch, size_t *indices);

#endif
