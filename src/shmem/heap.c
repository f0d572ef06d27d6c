/* The collective calls that allocate and free. PEs that disagree on one always get an error. */
#include "shmem/heap.h"
#include "base/arithmetic.h"
#include "shmem/backing.h"

#include <string.h>

static weft_arena arena;
static size_t used; /* as the program counts, without padding */

static char *address_of(const weft_block *block) {
    return weft_node_map.heap.in_pe[weft_node.pe] + block->offset;
}

static weft_block *block_at(const char *call, const void *address) {
    weft_block *block = weft_arena_find(&arena, (uintptr_t)address - weft_node_map.heap.start);
    if (!block)
        weft_shmem_die(call, "%p is not a block of the symmetric heap, or was freed before",
                       address);
    return block;
}

/* Also the barrier after which nobody uses a block that is to change. */
static void begin(weft_shmem_group world, const weft_block *old, size_t bytes, size_t alignment) {
    weft_shmem_finish_kernels(world.call);
    WEFT_SHMEM_INSIST(world, {"the size", (int64_t)bytes}, {"the alignment", (int64_t)alignment},
                      {"the block's offset", old ? (int64_t)old->offset : -1});
}

static void *refuse(weft_shmem_group world, size_t bytes, const char *reason) {
    if (world.team->rank == 0)
        weft_shmem_say(world.call, "no room for %zu bytes a PE, with %zu in use: %s", bytes, used,
                       reason);
    return NULL;
}

static const char over_limit[] = "that would exceed SHMEM_SYMMETRIC_SIZE; raise or unset it",
                  no_memory[] =
                      "the machine has too little memory left, or ulimit allows too little";

static bool is_over_limit(size_t more) {
    return weft_shmem_setting.heap_limit < SIZE_MAX && more > weft_shmem_setting.heap_limit - used;
}

/* Meets again if it needs memory. Otherwise a PE that is ahead can already write to the block. */
static bool make_usable(weft_shmem_group world, const weft_block *block) {
    if (!weft_backing_provide(world, &arena, block)) return false;
    const size_t end = (size_t)weft_round_up((int64_t)(block->offset + block->bytes), 4096);
    if (end > weft_node_map.heap.bytes)
        __atomic_store_n(&weft_node_map.heap.bytes, end, __ATOMIC_RELAXED);
    return true;
}

static weft_block *obtain(weft_shmem_group world, size_t bytes, size_t alignment) {
    if (!arena.first) arena = weft_arena_new(weft_node.heap_capacity);
    weft_block *block = weft_arena_take(&arena, bytes, alignment);
    if (!block || make_usable(world, block)) return block;
    weft_arena_give_back(&arena, block);
    return NULL;
}

static void discard(weft_block *block) {
    const size_t bytes = block->bytes;
    used -= block->asked;
    weft_arena_give_back(&arena, block);
    weft_backing_note_freed(&arena, bytes, used);
}

static void *allocate(const char *call, size_t bytes, size_t alignment, bool is_zeroed) {
    const weft_shmem_group world = weft_shmem_enter_team(call, SHMEM_TEAM_WORLD);
    if (!bytes) return NULL;
    begin(world, NULL, bytes, alignment);
    if (is_over_limit(bytes)) return refuse(world, bytes, over_limit);
    if (alignment > WEFT_HEAP_ALIGNMENT || alignment > weft_node.heap_capacity)
        return refuse(world, bytes, "the alignment is more than the heap's own");
    const weft_block *block = obtain(world, bytes, alignment);
    if (!block) return refuse(world, bytes, no_memory);
    used += bytes;
    if (is_zeroed) {
        memset(address_of(block), 0, bytes);
        weft_shmem_meet(world);
    }
    return address_of(block);
}

static void *allocate_aligned(const char *call, size_t alignment, size_t bytes) {
    if (bytes && (!alignment || alignment & (alignment - 1)))
        weft_shmem_die(call, "the alignment is %zu, which is not a power of two", alignment);
    return allocate(call, bytes, alignment, false);
}

static void deallocate(const char *call, void *address) {
    if (!address) return;
    const weft_shmem_group world = weft_shmem_enter_team(call, SHMEM_TEAM_WORLD);
    weft_block *block = block_at(call, address);
    begin(world, block, 0, 0);
    discard(block);
}

static weft_block *resize(weft_shmem_group world, weft_block *block, size_t bytes) {
    const size_t before = block->asked;
    if (weft_arena_resize(&arena, block, bytes)) {
        if (bytes <= before || make_usable(world, block)) {
            used += bytes - before;
            if (bytes < before) weft_backing_note_freed(&arena, before - bytes, used);
            return block;
        }
        weft_arena_resize(&arena, block, before);
        return NULL;
    }
    weft_block *moved = obtain(world, bytes, 1);
    if (!moved) return NULL;
    memcpy(address_of(moved), address_of(block), before);
    used += bytes;
    discard(block);
    weft_shmem_meet(world);
    return moved;
}

static void *reallocate(const char *call, void *address, size_t bytes) {
    if (!address) return allocate(call, bytes, 1, false);
    if (!bytes) {
        deallocate(call, address);
        return NULL;
    }
    const weft_shmem_group world = weft_shmem_enter_team(call, SHMEM_TEAM_WORLD);
    weft_block *block = block_at(call, address);
    begin(world, block, bytes, 0);
    if (bytes > block->asked && is_over_limit(bytes - block->asked))
        return refuse(world, bytes, over_limit);
    block = resize(world, block, bytes);
    return block ? address_of(block) : refuse(world, bytes, no_memory);
}

void weft_shmem_heap_stop(void) {
    weft_node_map.heap.bytes = used = 0;
    weft_backing_forget();
    weft_arena_delete(&arena);
}

void *shmem_malloc(size_t size) { return allocate(__func__, size, 1, false); }
PROFILED(shmem_malloc);

void *shmem_malloc_with_hints(size_t size, long hints) {
    (void)hints;
    return allocate(__func__, size, 1, false);
}
PROFILED(shmem_malloc_with_hints);

void *shmem_calloc(size_t count, size_t size) {
    return allocate(__func__, weft_shmem_bytes(count, size), 1, true);
}
PROFILED(shmem_calloc);

void *shmem_align(size_t alignment, size_t size) {
    return allocate_aligned(__func__, alignment, size);
}
PROFILED(shmem_align);

void *shmem_realloc(void *ptr, size_t size) { return reallocate(__func__, ptr, size); }
PROFILED(shmem_realloc);

void shmem_free(void *ptr) { deallocate(__func__, ptr); }
PROFILED(shmem_free);

void *shmalloc(size_t size) { return allocate(__func__, size, 1, false); }
PROFILED(shmalloc);

void *shmemalign(size_t alignment, size_t size) {
    return allocate_aligned(__func__, alignment, size);
}
PROFILED(shmemalign);

void *shrealloc(void *ptr, size_t size) { return reallocate(__func__, ptr, size); }
PROFILED(shrealloc);

void shfree(void *ptr) { deallocate(__func__, ptr); }
PROFILED(shfree);
