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

/* Maps the board and the other PEs, once. Fills the map, except for its count of PEs. */
weft_status weft_node_join(void);

/* Makes the first `bytes` of every PE's heap addressable. */
bool weft_node_map_heaps(size_t bytes);

/* Gives memory to a part of this PE's heap, so that no access can fail, or takes it back. */
bool weft_node_commit(size_t offset, size_t bytes);
void weft_node_release(size_t offset, size_t bytes);

/* A PE's row of the board. It must be committed by its owner before use. */
void *weft_node_row(int row, int pe);
bool weft_node_commit_row(int row);

/* The keeper is a thread that sleeps until the job ends early, and then flushes and exits. */
weft_status weft_keeper_start(void);
void weft_keeper_stop(void);

/* Gives a forked child its own copy of the shared variables. Call it before others can register. */
void weft_node_watch_forks(void);

#endif
