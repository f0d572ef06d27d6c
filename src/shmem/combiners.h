/* The arithmetic of reductions, element by element. */
#ifndef WEFT_SHMEM_COMBINERS_H
#define WEFT_SHMEM_COMBINERS_H

#include <weft/detail/numbers.h>

typedef enum {
    WEFT_SHMEM_FOLD_SUM,
    WEFT_SHMEM_FOLD_PROD,
    WEFT_SHMEM_FOLD_MAX,
    WEFT_SHMEM_FOLD_MIN,
    WEFT_SHMEM_FOLD_AND,
    WEFT_SHMEM_FOLD_OR,
    WEFT_SHMEM_FOLD_XOR,
    WEFT_SHMEM_FOLDS
} weft_shmem_fold_operation;

/* `result` is one of the operands, or apart from both. */
typedef void weft_shmem_combine(void *result, const void *left, const void *right, size_t count);

/* Integers wrap around. A minimum or maximum is NaN only if both operands are. */
weft_shmem_combine *weft_shmem_combiner(weft_number_kind kind, size_t size,
                                        weft_shmem_fold_operation operation);

#endif
