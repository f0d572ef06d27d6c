/* A launch on its way to a queue. The calls that queue it return the driver's code. */
#ifndef WEFT_BACKEND_GPU_JOB_H
#define WEFT_BACKEND_GPU_JOB_H

#include "backend/gpu/device.h"

enum { WEFT_REDUCTION_ROUNDS = 2 }; /* of resident groups, so that early finishers find more work */

typedef struct {
    weft_queue *queue;
    const weft_launch *request;
    weft_entry entry;
    weft_gpu_launch parameters;
    uint32_t threads; /* of a group */
    size_t shared_bytes;
    const void *arguments;
    const void *start_value; /* passed by value to a scan; it must be readable even if unused */
} weft_gpu_job;

static inline int64_t weft_cell_capacity(const weft_kernel *kernel) {
    return WEFT_CELL_WORDS / (int64_t)weft_piece_count(kernel->value_size);
}

int weft_job_enqueue(weft_gpu_job *job, int64_t groups);

/* grids.c, for ranges. */
void weft_grid_shape(weft_gpu_job *job, int64_t count);
int weft_grid_enqueue(weft_gpu_job *job);

/* leagues.c, for teams. */
weft_status weft_league_shape(weft_gpu_job *job, int64_t count);
int weft_league_enqueue(weft_gpu_job *job);

#endif
