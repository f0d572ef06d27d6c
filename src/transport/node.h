/* This process's place in its job, and its view of the other PEs on the machine. */
#ifndef WEFT_TRANSPORT_NODE_H
#define WEFT_TRANSPORT_NODE_H

#include "transport/job.h"

#include <weft/error.h>

typedef struct {
    weft_job *job; /* NULL until a process without a launcher joins its own job */
    int file, pe;
    bool is_forked;      /* from a PE, so this is not one */
    bool shares_statics; /* they lie in the file */
    char *board;
    size_t heap_capacity; /* a power of two */
    size_t heap_mapped;
} weft_node_state;

extern weft_node_state weft_node;
extern weft_shmem_map weft_node_map;

/* A heap starts at a multiple of this or of its capacity, whichever is less. */
enum { WEFT_HEAP_ALIGNMENT = 1 << 30 };

/* These map the board and reserve the heaps, and then, once all PEs have come, map their variables.
 */
weft_status weft_node_join(void);
weft_status weft_node_map_statics(void);

int64_t weft_node_statics_offset(int pe);

/* A core file holds only what is the PE's own. */
bool weft_node_map_at(char *address, size_t bytes, int64_t offset, bool is_own);

/* Makes the first `bytes` of every PE's heap addressable. */
bool weft_node_map_heaps(size_t bytes);

/* Releases this PE's heap, and makes any access to a heap fault. */
void weft_node_close_heaps(void);

/* Gives memory to a part of this PE's heap, so that no access can fail, or takes it back. */
bool weft_node_commit(size_t offset, size_t bytes);
void weft_node_release(size_t offset, size_t bytes);

/*
 * Makes huge pages of the well-used parts of this PE's static variables, as the heap has from the
 * start. Returns how many it made, or -1 if there will be no more.
 */
int weft_node_tend_statics(void);

/* A PE's row of the board. It must be committed by its owner before use. */
void *weft_node_row(int row, int pe);
bool weft_node_commit_row(int row);

/* The keeper is a thread that flushes and exits if the job ends early, and tends the variables. */
weft_status weft_keeper_start(void);
void weft_keeper_stop(void);

/* Flushes the streams and exits, without the exit handlers, from any thread. */
_Noreturn void weft_leave(int status);

/* Gives a forked child its own copy of the shared variables. Call it before others can register. */
void weft_node_watch_forks(void);

#endif
