/* The simulated GPUs' memory. Device memory has addresses that fault, and its bytes lie elsewhere. */
#ifndef WEFT_BACKEND_SIM_MEMORY_H
#define WEFT_BACKEND_SIM_MEMORY_H

#include "base/registry.h"

#define WEFT_SIM_DEVICE_BYTES ((size_t)8 << 30)

typedef struct weft_sim_block {
    char *address;
    char *content; /* NULL once it is freed */
    size_t bytes, capacity;
    weft_space space;
    int device;
    bool is_file;
    char label[WEFT_SHORT_LABEL_BYTES];
    struct weft_sim_block *next_freed;
} weft_sim_block;

weft_status weft_sim_memory_start(void);

/* The live or freed block at or near an address. NULL for the host's own memory. */
weft_sim_block *weft_sim_block_near(const void *pointer);

/* Where a range's bytes are, or NULL if they are not all in this live block. */
static inline char *weft_sim_content(const weft_sim_block *block, const void *pointer, size_t bytes) {
    const size_t offset = (uintptr_t)pointer - (uintptr_t)block->address;
    return block->content && offset <= block->bytes && bytes <= block->bytes - offset ? block->content + offset : NULL;
}

/* Gives memory full of junk, or NULL. */
void *weft_sim_allocate(int device, weft_space space, size_t bytes);
weft_status weft_sim_map_file(int device, int descriptor, size_t bytes, void **pointer);
void weft_sim_release(void *pointer);
size_t weft_sim_used_bytes(int device);

/* host_access.c: turns the host's crash on a simulated address into a report. */
void weft_sim_watch_host(void);

#endif
