#include "lower/values.h"

#include <stdlib.h>
#include <string.h>

static size_t *bucket_for(const value_set *set, LLVMValueRef value) {
    for (size_t k = (uintptr_t)value * 0x9e3779b97f4a7c15 >> 32;; k++) {
        size_t *bucket = &set->buckets[k % set->bucket_count];
        if (!*bucket || set->item[*bucket - 1] == value) return bucket;
    }
}

static void grow(value_set *set) {
    set->bucket_count = set->bucket_count ? 4 * set->bucket_count : 16;
    set->item = (LLVMValueRef *)resize((void *)set->item, set->bucket_count / 2, sizeof(void *));
    set->buckets = resize(set->buckets, set->bucket_count, sizeof *set->buckets);
    memset(set->buckets, 0, set->bucket_count * sizeof *set->buckets);
    for (size_t k = 0; k < set->count; k++) *bucket_for(set, set->item[k]) = k + 1;
}

bool include(value_set *set, LLVMValueRef value) {
    if (contains(set, value)) return false;
    if (set->count == set->bucket_count / 2) grow(set);
    size_t *bucket = bucket_for(set, value);
    set->item[set->count++] = value;
    *bucket = set->count;
    return true;
}

bool contains(const value_set *set, LLVMValueRef value) {
    return set->count && *bucket_for(set, value);
}

size_t position_of(const value_set *set, LLVMValueRef value) { return *bucket_for(set, value) - 1; }

void forget_values(value_set *set) {
    free((void *)set->item);
    free(set->buckets);
    *set = (value_set){.count = 0};
}
