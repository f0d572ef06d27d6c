#ifndef WEFT_BACKEND_GPU_SHAPE_H
#define WEFT_BACKEND_GPU_SHAPE_H

#include <launch.h>

typedef struct {
    uint32_t threads;     /* of a group */
    uint32_t batch;       /* the items that the kernel runs as straight-line code */
    uint32_t least_items; /* per thread, even if that leaves processors idle */
    int64_t resident_groups;
} weft_shape_hints;

/* Sets a launch's axes, tiling, items and number of tiles, for a box of `count` indices. */
void weft_shape(weft_gpu_launch *launch, int rank, const weft_interval *dim, int64_t count,
                weft_shape_hints hints);

#endif
