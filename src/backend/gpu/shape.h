#ifndef WEFT_BACKEND_GPU_SHAPE_H
#define WEFT_BACKEND_GPU_SHAPE_H

#include <launch.h>

/* Sets a launch's axes, tiling, items and number of tiles, for a box of `count` indices. */
void weft_shape(weft_gpu_launch *launch, int rank, const weft_interval *dim, int64_t count, uint32_t items);

#endif
