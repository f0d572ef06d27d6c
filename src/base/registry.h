/* The live allocations by address, and a short memory of freed ones for error messages. */
#ifndef WEFT_BASE_REGISTRY_H
#define WEFT_BASE_REGISTRY_H

#include <weft/memory.h>

typedef struct {
    char *base;
    size_t bytes;
    size_t capacity; /* of the block under it; at least 1 */
    weft_space space;
    struct weft_device *device; /* NULL for host memory */
    const char *label;
} weft_allocation;

/* Copies the record and its label. */
weft_status weft_registry_add(const weft_allocation *allocation);

/* Finds the allocation whose block holds `pointer`. The label lasts until that is removed. */
bool weft_registry_find(const void *pointer, weft_allocation *found);

/* Forgets the allocation that starts at `pointer`, or says why there is none. Gives no label. */
weft_status weft_registry_remove(const void *pointer, weft_allocation *removed);

enum { WEFT_SHORT_LABEL_BYTES = 48 };

/* Whether `pointer` lies in a recently freed allocation. */
bool weft_registry_was_freed(const void *pointer, char label[WEFT_SHORT_LABEL_BYTES]);

bool weft_registry_uses(const struct weft_device *device);

#endif
