/*
 * The simulated GPUs' memory. Device memory has addresses that fault, and its bytes lie elsewhere.
 *
 * One reserved range has a region for each size of slot, so an address leads to its block by two
 * shifts. A block lies in the middle half of its slot, where an overrun finds no neighbour, and a
 * freed slot rests for a while, so that a stale pointer finds no successor.
 */
#ifndef WEFT_BACKEND_SIM_MEMORY_H
#define WEFT_BACKEND_SIM_MEMORY_H

#include "base/registry.h"

#include <stdatomic.h>

#define WEFT_SIM_DEVICE_BYTES ((size_t)8 << 30)
#define WEFT_SIM_REGION_BYTES ((size_t)1 << 38)
enum { WEFT_SIM_REGIONS = 9, WEFT_SIM_SMALLEST_SLOT_SHIFT = 18, WEFT_SIM_SHELF_BLOCKS = 1024 };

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

typedef struct {
    char *start;
    _Atomic(weft_sim_block *)
        shelves[WEFT_SIM_REGIONS]
               [(WEFT_SIM_REGION_BYTES >> WEFT_SIM_SMALLEST_SLOT_SHIFT) / WEFT_SIM_SHELF_BLOCKS];
} weft_sim_address_map;

extern __attribute__((visibility("hidden"))) weft_sim_address_map weft_sim_addresses;

weft_status weft_sim_memory_start(void);

static inline size_t weft_sim_slot_shift(size_t region) {
    return WEFT_SIM_SMALLEST_SLOT_SHIFT + 2 * region;
}

/* The live or freed block at or near an address. NULL for the host's own memory. */
static inline weft_sim_block *weft_sim_block_near(const void *pointer) {
    const size_t offset = (uintptr_t)pointer - (uintptr_t)weft_sim_addresses.start,
                 region = offset / WEFT_SIM_REGION_BYTES;
    if (region >= WEFT_SIM_REGIONS) return NULL;
    const size_t slot = offset % WEFT_SIM_REGION_BYTES >> weft_sim_slot_shift(region);
    weft_sim_block *shelf = weft_sim_addresses.shelves[region][slot / WEFT_SIM_SHELF_BLOCKS];
    return shelf && shelf[slot % WEFT_SIM_SHELF_BLOCKS].address
               ? &shelf[slot % WEFT_SIM_SHELF_BLOCKS]
               : NULL;
}

/* Where a range's bytes are, or NULL if they are not all in this live block. */
static inline char *weft_sim_content(const weft_sim_block *block, const void *pointer,
                                     size_t bytes) {
    const size_t offset = (uintptr_t)pointer - (uintptr_t)block->address;
    return block->content && offset <= block->bytes && bytes <= block->bytes - offset
               ? block->content + offset
               : NULL;
}

/* Gives memory full of junk, or NULL. */
void *weft_sim_allocate(int device, weft_space space, size_t bytes);
weft_status weft_sim_map_file(int device, int descriptor, size_t bytes, void **pointer);
void weft_sim_release(void *pointer);
size_t weft_sim_used_bytes(int device);

/* host_access.c: turns the host's crash on a simulated address into a report. */
void weft_sim_watch_host(void);

#endif
