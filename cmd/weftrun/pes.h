/* The processes of a job. */
#ifndef WEFTRUN_PES_H
#define WEFTRUN_PES_H

#include "transport/job.h"

#include <signal.h>

typedef struct {
    weft_job *shared;
    int file;
    const char *program;
    pid_t pids[WEFT_SHMEM_MOST_PES];    /* 0 once reaped */
    int lifelines[WEFT_SHMEM_MOST_PES]; /* closing one kills the PE, even inside a script */
    int *exec_error;                    /* in memory that the children share until they exec */
    sigset_t awaited;                   /* blocked in weftrun */
} job;

void start_pes_of(job *j, char **command);

typedef struct {
    int status;
    int signal;      /* that weftrun was sent too, and should die of */
    char cause[512]; /* blank if there is nothing to say */
} verdict;

/* Returns when all PEs have ended. */
verdict supervise(job *j);

#endif
