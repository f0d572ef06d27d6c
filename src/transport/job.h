/*
 * A job on one machine is one sparse, anonymous file, so nothing outlives its processes. The file
 * starts with this header, which weftrun and the PEs share. The board of the collectives follows,
 * then the heaps, and then the static data.
 *
 * A PE finds the file at the path in WEFT_JOB, among weftrun's descriptors in /proc, which only
 * the same user can open. It holds a lock on the byte with its number, which the kernel drops when
 * the process ends or execs. Whoever else inherits the variables finds that seat taken.
 */
#ifndef WEFT_TRANSPORT_JOB_H
#define WEFT_TRANSPORT_JOB_H

#include <stdatomic.h>
#include <stdbool.h>
#include <weft/detail/shmem_map.h>

#define WEFT_JOB_VARIABLE "WEFT_JOB"
#define WEFT_PE_VARIABLE "WEFT_PE"

enum {
    WEFT_HUGE_PAGE = 2 << 20,
    WEFT_BOARD_OFFSET = 64 << 10,
    WEFT_BOARD_ROWS = 1024, /* a PE has a row for each of its teams */
    WEFT_ROW_BYTES = 1280
};

typedef struct {
    atomic_uint phase; /* counts initialisations and finalisations, so it is odd between them */
    atomic_uint bell;  /* a futex, on which the PE's keeper sleeps */
    atomic_bool is_departing; /* it runs its exit handlers, after some PE's shmem_global_exit */
    int64_t
        statics_lead;  /* their address within a huge page, and so within their part of the file */
    char lifeline[32]; /* the path of a pipe that only weftrun can write to */
} weft_seat;

typedef struct {
    char version[32];
    int n_pes;
    bool is_crowded; /* the PEs outnumber the processors */
    int64_t span;    /* the file's bytes for one PE's heap */
    atomic_bool is_ending;
    _Atomic int64_t farewell; /* from the first shmem_global_exit: (1 + PE) << 8 | status */
    weft_seat seats[WEFT_SHMEM_MOST_PES];
} weft_job;

/* These return NULL and set errno on failure. */
weft_job *weft_job_create(int n_pes, int *file);
weft_job *weft_job_open(const char *path, int *file);

/* Moves a descriptor past the standard three, in case one of those was closed. Keeps -1. */
int weft_tucked_away(int descriptor);

bool weft_job_take_seat(int file, int pe);
bool weft_job_seat_is_taken(int file, int pe); /* by another process */

int64_t weft_job_board_bytes(int n_pes);
int64_t weft_job_heap_offset(const weft_job *job, int pe);

/* The PEs' static data lies together, so that one call maps it. The stride must fit the span. */
int64_t weft_job_statics_stride(size_t bytes);
int64_t weft_job_statics_offset(const weft_job *job, int pe, size_t bytes);

void weft_job_ring(weft_job *job, int pe);
void weft_job_await_bell(weft_job *job, int pe, unsigned last_heard, int64_t milliseconds);

/* Has every initialised PE flush its streams and leave. */
void weft_job_end(weft_job *job);

/* The PE that called shmem_global_exit, or -1. */
static inline int weft_job_quitter(const weft_job *job) { return (int)(job->farewell >> 8) - 1; }
static inline int weft_job_exit_status(const weft_job *job) { return (int)(job->farewell & 255); }

#endif
