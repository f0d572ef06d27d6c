#include "backend/sim/memory.h"
#include "base/error.h"
#include "base/settings.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
    RESTING_SLOTS = 4096,
    ALIGNMENT = 256,
    JUNK = 0xdb,
    MOST_JUNK_BYTES = 16 << 20, /* so that a huge block which is never used stays free */
};

typedef struct {
    size_t used_slots, freed_slots;
    weft_sim_block *oldest_freed, *newest_freed;
} region;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
weft_sim_address_map weft_sim_addresses;
static region regions[WEFT_SIM_REGIONS];
static _Atomic size_t used_bytes[WEFT_MOST_SIM_DEVICES];

static void *map_anonymous(void *at, size_t bytes, int protection) {
    void *mapped = mmap(at, bytes, protection,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0), -1, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

weft_status weft_sim_memory_start(void) {
    weft_sim_addresses.start =
        map_anonymous(NULL, WEFT_SIM_REGIONS * WEFT_SIM_REGION_BYTES, PROT_NONE);
    if (weft_sim_addresses.start) return WEFT_OK;
    return weft_fail(WEFT_UNAVAILABLE,
                     "the simulator cannot reserve its addresses (%s); lift `ulimit -v`",
                     strerror(errno));
}

static weft_sim_block *take_unused_slot(size_t number) {
    const size_t slot = regions[number].used_slots,
                 slot_bytes = (size_t)1 << weft_sim_slot_shift(number);
    if (slot == WEFT_SIM_REGION_BYTES / slot_bytes) return NULL;
    _Atomic(weft_sim_block *) *shelf =
        &weft_sim_addresses.shelves[number][slot / WEFT_SIM_SHELF_BLOCKS];
    if (!*shelf) *shelf = calloc(WEFT_SIM_SHELF_BLOCKS, sizeof(weft_sim_block));
    if (!*shelf) return NULL;
    weft_sim_block *block = *shelf + slot % WEFT_SIM_SHELF_BLOCKS;
    block->address = weft_sim_addresses.start + number * WEFT_SIM_REGION_BYTES + slot * slot_bytes +
                     slot_bytes / 4;
    regions[number].used_slots++;
    return block;
}

static weft_sim_block *take_slot(size_t bytes) {
    size_t number = 0;
    while (number < WEFT_SIM_REGIONS && bytes > (size_t)1 << (weft_sim_slot_shift(number) - 1))
        number++;
    if (number == WEFT_SIM_REGIONS) return NULL;
    region *r = &regions[number];
    pthread_mutex_lock(&lock);
    weft_sim_block *block = r->freed_slots <= RESTING_SLOTS ? take_unused_slot(number) : NULL;
    if (!block && r->freed_slots > 0) {
        block = r->oldest_freed;
        r->oldest_freed = block->next_freed;
        r->freed_slots--;
    }
    pthread_mutex_unlock(&lock);
    return block;
}

static void rest_slot(weft_sim_block *block) {
    region *r =
        &regions[(size_t)(block->address - weft_sim_addresses.start) / WEFT_SIM_REGION_BYTES];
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
    weft_sim_block *block =
        begin_block((weft_sim_block){.bytes = bytes, .space = space, .device = device});
    if (!block) return NULL;
    if (space != WEFT_DEVICE)
        block->content = map_anonymous(block->address, bytes, PROT_READ | PROT_WRITE);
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
        return weft_fail(WEFT_BAD_ARGUMENT, "descriptor %d: %s; pass that of an open file",
                         descriptor, strerror(errno));
    if (bytes == 0 || bytes > (size_t)file.st_size)
        return weft_fail(
            WEFT_BAD_ARGUMENT,
            "the file has %jd bytes; map from 1 to that many, or grow it with ftruncate",
            (intmax_t)file.st_size);
    weft_sim_block *block = begin_block(
        (weft_sim_block){.bytes = bytes, .space = WEFT_DEVICE, .device = device, .is_file = true});
    if (!block)
        return weft_fail(WEFT_OUT_OF_MEMORY,
                         "the simulator has no addresses for so much; map less");
    void *content = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (content == MAP_FAILED) {
        weft_error_set("the file cannot be mapped: %s; open it for reading and writing",
                       strerror(errno));
        weft_sim_release(block->address);
        return WEFT_BAD_ARGUMENT;
    }
    block->content = content;
    *pointer = block->address;
    return WEFT_OK;
}

size_t weft_sim_used_bytes(int device) { return used_bytes[device]; }
