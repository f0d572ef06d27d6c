/*
 * Where blocks lie in a heap. The records are private, so a stray put cannot damage them, and the
 * same calls give the same offsets in every PE. Each takes logarithmic time.
 */
#ifndef WEFT_SHMEM_ARENA_H
#define WEFT_SHMEM_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Blocks share no cache line. */
enum { WEFT_ARENA_UNIT = 64 };

typedef struct weft_block {
    size_t offset, bytes;
    size_t asked; /* 0 if it is free */
    struct weft_block *before, *after;
} weft_block;

typedef struct {
    weft_block *first;
    void *used, *free; /* search trees, by offset and by size */
} weft_arena;

weft_arena weft_arena_new(size_t capacity);
void weft_arena_delete(weft_arena *arena);

/* NULL if no gap fits. `alignment` is a power of two. */
weft_block *weft_arena_take(weft_arena *arena, size_t bytes, size_t alignment);
void weft_arena_give_back(weft_arena *arena, weft_block *block);

/* In place, or not at all. */
bool weft_arena_resize(weft_arena *arena, weft_block *block, size_t bytes);

/* The used block that starts there, or NULL. */
weft_block *weft_arena_find(const weft_arena *arena, size_t offset);

#endif
