/* A set of LLVM values that keeps their order, so that lowering gives the same code every time. */
#ifndef WEFT_LOWER_VALUES_H
#define WEFT_LOWER_VALUES_H

#include "common/tool.h"

#include <llvm-c/Core.h>

/* Starts zeroed. */
typedef struct {
    LLVMValueRef *item;
    size_t count;
    size_t *buckets; /* 1 + a position, or 0 */
    size_t bucket_count;
} value_set;

/* Returns whether the value is new. */
bool include(value_set *set, LLVMValueRef value);
bool contains(const value_set *set, LLVMValueRef value);
/* Of a value that the set contains. */
size_t position_of(const value_set *set, LLVMValueRef value);
void forget_values(value_set *set);

#endif
