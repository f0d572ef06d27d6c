#include "base/registry.h"
#include "base/error.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { REMEMBERED = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static struct {
    uintptr_t base;
    size_t capacity;
    char label[WEFT_SHORT_LABEL_BYTES];
} freed[REMEMBERED];
static size_t free_count;

static void acquire(void) { pthread_mutex_lock(&lock); }
static void release(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(acquire, release, release);
}

/* Blocks that overlap compare equal, so a one-byte key finds the block around it. */
static int compare(const void *left, const void *right) {
    const weft_allocation *a = left, *b = right;
    uintptr_t a_base = (uintptr_t)a->base, b_base = (uintptr_t)b->base;
    if (a_base < b_base) return b_base - a_base < a->capacity ? 0 : -1;
    return a_base - b_base < b->capacity ? 0 : 1;
}

static weft_allocation *lookup(const void *pointer) {
    const weft_allocation key = {.base = (char *)pointer, .capacity = 1};
    weft_allocation **node = (weft_allocation **)tfind(&key, &tree, compare);
    return node ? *node : NULL;
}

weft_status weft_registry_add(const weft_allocation *allocation) {
    size_t label_bytes = strlen(allocation->label) + 1;
    weft_allocation *record = malloc(sizeof *record + label_bytes), **node = NULL;
    if (record) {
        *record = *allocation;
        record->label = memcpy(record + 1, allocation->label, label_bytes);
        acquire();
        /* An overlapping record is of memory that was released behind Weft's back. */
        while ((node = (weft_allocation **)tsearch(record, &tree, compare)) && *node != record) {
            weft_allocation *stale = *node;
            tdelete(stale, &tree, compare);
            free(stale);
        }
        release();
    }
    if (node) return WEFT_OK; // NOLINT(clang-analyzer-unix.Malloc): the tree owns the record
    free(record);
    return weft_fail(WEFT_OUT_OF_MEMORY, "the host is out of memory; free some");
}

bool weft_registry_find(const void *pointer, weft_allocation *found) {
    acquire();
    const weft_allocation *record = lookup(pointer);
    if (record) *found = *record;
    release();
    return record;
}

bool weft_registry_was_freed(const void *pointer, char label[WEFT_SHORT_LABEL_BYTES]) {
    bool found = false;
    acquire();
    for (size_t age = 1; age <= REMEMBERED && !found; age++) {
        size_t k = (free_count - age) % REMEMBERED;
        found = (uintptr_t)pointer - freed[k].base < freed[k].capacity;
        if (found) memcpy(label, freed[k].label, WEFT_SHORT_LABEL_BYTES);
    }
    release();
    return found;
}

static weft_status explain_bad_free(const void *pointer) {
    weft_allocation around;
    char label[WEFT_SHORT_LABEL_BYTES];
    if (weft_registry_find(pointer, &around))
        return weft_fail(
            WEFT_BAD_ARGUMENT,
            "%p is %td bytes into \"%s\"; pass the pointer that the allocation returned", pointer,
            (const char *)pointer - around.base, around.label);
    if (weft_registry_was_freed(pointer, label))
        return weft_fail(WEFT_BAD_ARGUMENT, "\"%s\" (%p) was already freed; free it only once",
                         label, pointer);
    return weft_fail(WEFT_BAD_ARGUMENT,
                     "%p is not a live Weft allocation; free it once, and with the allocator that "
                     "made it",
                     pointer);
}

static void remember(const weft_allocation *record) {
    size_t k = free_count++ % REMEMBERED,
           length = strnlen(record->label, WEFT_SHORT_LABEL_BYTES - 1);
    freed[k].base = (uintptr_t)record->base;
    freed[k].capacity = record->capacity;
    memcpy(freed[k].label, record->label, length);
    freed[k].label[length] = '\0';
}

weft_status weft_registry_remove(const void *pointer, weft_allocation *removed) {
    acquire();
    weft_allocation *record = lookup(pointer);
    bool exact = record && record->base == pointer;
    if (exact) {
        tdelete(record, &tree, compare);
        remember(record);
    }
    release();
    if (!exact) return explain_bad_free(pointer);
    *removed = *record;
    removed->label = NULL;
    free(record);
    return WEFT_OK;
}

typedef struct {
    const struct weft_device *device;
    bool found;
} device_search;

static void match_device(const void *node, VISIT visit WEFT_UNUSED, void *closure) {
    device_search *search = closure;
    search->found |= (*(weft_allocation *const *)node)->device == search->device;
}

bool weft_registry_uses(const struct weft_device *device) {
    device_search search = {device, false};
    acquire();
    twalk_r(tree, match_device, &search);
    release();
    return search.found;
}
