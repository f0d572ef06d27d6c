/*
 * Which parts of the heap have memory behind them. A block gets all of its memory when it is
 * allocated, so running out is a NULL and never a signal. Every PE keeps the same record.
 */
#ifndef WEFT_SHMEM_BACKING_H
#define WEFT_SHMEM_BACKING_H

#include "shmem/arena.h"
#include "shmem/meetings.h"

/* Collective. On failure nothing more is backed than before. */
bool weft_backing_provide(weft_shmem_group world, const weft_arena *arena, const weft_block *block);

/* Notes that bytes were freed. Once much lies unused, returns the gaps' memory to the system. */
void weft_backing_note_freed(const weft_arena *arena, size_t freed, size_t still_used);

void weft_backing_forget(void);

#endif
