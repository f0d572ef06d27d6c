/*
 * One reserved range has a region for each size of slot, so an address leads to its block by two
 * shifts. A block lies in the middle half of its slot, where an overrun finds no neighbour, and a
 * freed slot rests for a while, so that a stale pointer finds no successor.
 */
#include "backend/sim/memory.h"
#include "base/error.h"
#include "base/settings.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
    REGIONS = 9,
    REGION_SHIFT = 38,
    SMALLEST_SLOT_SHIFT = 18,
    MOST_SLOTS = 1 << (REGION_SHIFT - SMALLEST_SLOT_SHIFT),
    RESTING_SLOTS = 4096,
    ALIGNMENT = 256,
    JUNK = 0xdb,
    MOST_JUNK_BYTES = 16 << 20, /* so that a huge block which is never used stays free */
};

typedef struct {
    _Atomic size_t used_slots;
    size_t freed_slots;
    weft_sim_block *oldest_freed, *newest_freed;
} region;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *range;
static weft_sim_block (*blocks)[MOST_SLOTS];
static region regions[REGIONS];
static _Atomic size_t used_bytes[WEFT_MOST_SIM_DEVICES];

static int slot_shift(size_t region_number) { return SMALLEST_SLOT_SHIFT + 2 * (int)region_number; }

static void *map_anonymous(void *at, size_t bytes, int protection) {
    void *mapped = mmap(at, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0), -1, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

weft_status weft_sim_memory_start(void) {
    if (!blocks) blocks = map_anonymous(NULL, REGIONS * sizeof *blocks, PROT_READ | PROT_WRITE);
    if (blocks) range = map_anonymous(NULL, (size_t)REGIONS << REGION_SHIFT, PROT_NONE);
    if (range) return WEFT_OK;
    return weft_fail(WEFT_UNAVAILABLE, "the simulator cannot reserve its addresses (%s); lift `ulimit -v`", strerror(errno));
}

weft_sim_block *weft_sim_block_near(const void *pointer) {
    const size_t offset = (uintptr_t)pointer - (uintptr_t)range, number = offset >> REGION_SHIFT;
    if (number >= REGIONS) return NULL;
    const size_t slot = (offset - (number << REGION_SHIFT)) >> slot_shift(number);
    return slot < regions[number].used_slots ? &blocks[number][slot] : NULL;
}

static weft_sim_block *take_slot(size_t bytes) {
    size_t number = 0;
    while (number < REGIONS && bytes > (size_t)1 << (slot_shift(number) - 1)) number++;
    if (number == REGIONS) return NULL;
    region *r = &regions[number];
    const size_t slot_bytes = (size_t)1 << slot_shift(number);
    weft_sim_block *block = NULL;
    pthread_mutex_lock(&lock);
    if (r->freed_slots <= RESTING_SLOTS && r->used_slots < ((size_t)1 << REGION_SHIFT) / slot_bytes) {
        block = &blocks[number][r->used_slots];
        block->address = range + (number << REGION_SHIFT) + r->used_slots * slot_bytes + slot_bytes / 4;
        r->used_slots++;
    } else if (r->freed_slots > 0) {
        block = r->oldest_freed;
        r->oldest_freed = block->next_freed;
        r->freed_slots--;
    }
    pthread_mutex_unlock(&lock);
    return block;
}

static void rest_slot(weft_sim_block *block) {
    region *r = &regions[(size_t)(block->address - range) >> REGION_SHIFT];
    pthread_mutex_lock(&lock);
    *(r->freed_slots++ ? &r->newest_freed->next_freed : &r->oldest_freed) = block;
    r->newest_freed = block;
    pthread_mutex_unlock(&lock);
}

static size_t charge_of(const weft_sim_block *block) {
    return block->space == WEFT_DEVICE && !block->is_file ? block->capacity : 0;
}

/* Takes a slot for a block like `wanted`, which still lacks its address and content. */
static weft_sim_block *begin_block(weft_sim_block wanted) {
    weft_sim_block *block = take_slot(wanted.bytes);
    if (!block) return NULL;
    wanted.address = block->address;
    wanted.capacity = wanted.bytes;
    *block = wanted;
    strcpy(block->label, "Weft's own memory"); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
    used_bytes[block->device] += charge_of(block);
    return block;
}

void weft_sim_release(void *pointer) {
    weft_sim_block *block = weft_sim_block_near(pointer);
    char *content = block->content;
    block->content = NULL;
    if (block->space != WEFT_DEVICE) map_anonymous(block->address, block->capacity, PROT_NONE);
    else if (!block->is_file) free(content);
    else if (content) munmap(content, block->capacity);
    used_bytes[block->device] -= charge_of(block);
    rest_slot(block);
}

void *weft_sim_allocate(int device, weft_space space, size_t bytes) {
    weft_sim_block *block = begin_block((weft_sim_block){.bytes = bytes, .space = space, .device = device});
    if (!block) return NULL;
    if (space != WEFT_DEVICE) block->content = map_anonymous(block->address, bytes, PROT_READ | PROT_WRITE);
    else if (used_bytes[device] <= WEFT_SIM_DEVICE_BYTES)
        block->content = aligned_alloc(ALIGNMENT, (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT);
    if (!block->content) {
        weft_sim_release(block->address);
        return NULL;
    }
    memset(block->content, JUNK, bytes < MOST_JUNK_BYTES ? bytes : MOST_JUNK_BYTES);
    return block->address;
}

weft_status weft_sim_map_file(int device, int descriptor, size_t bytes, void **pointer) {
    struct stat file;
    if (fstat(descriptor, &file) != 0)
        return weft_fail(WEFT_BAD_ARGUMENT, "descriptor %d: %s; pass that of an open file", descriptor, strerror(errno));
    if (bytes == 0 || bytes > (size_t)file.st_size)
        return weft_fail(WEFT_BAD_ARGUMENT, "the file has %jd bytes; map from 1 to that many, or grow it with ftruncate",
                         (intmax_t)file.st_size);
    weft_sim_block *block =
        begin_block((weft_sim_block){.bytes = bytes, .space = WEFT_DEVICE, .device = device, .is_file = true});
    if (!block) return weft_fail(WEFT_OUT_OF_MEMORY, "the simulator has no addresses for so much; map less");
    void *content = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (content == MAP_FAILED) {
        weft_error_set("the file cannot be mapped: %s; open it for reading and writing", strerror(errno));
        weft_sim_release(block->address);
        return WEFT_BAD_ARGUMENT;
    }
    block->content = content;
    *pointer = block->address;
    return WEFT_OK;
}

size_t weft_sim_used_bytes(int device) { return used_bytes[device]; }
