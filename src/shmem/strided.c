#include "shmem/strided.h"
#include "shmem/state.h"

#include <string.h>

char *weft_shmem_locate_strided(weft_shmem_target to, const void *address, weft_shmem_strides shape,
                                bool is_dest) {
    const ptrdiff_t stride = is_dest ? shape.dest_stride : shape.source_stride;
    const size_t block = weft_shmem_bytes(shape.block, shape.size),
                 gap = weft_shmem_bytes(stride < 0 ? -(size_t)stride : (size_t)stride, shape.size);
    if (!block || !shape.blocks) return weft_shmem_locate(to, address, 0, is_dest);
    const size_t travel = weft_shmem_bytes(gap, shape.blocks - 1);
    if ((travel | block) >> 62)
        weft_shmem_die(to.call, "%zu blocks of %zu elements, %td apart, exceed any memory",
                       shape.blocks, shape.block, stride);
    const size_t below = stride < 0 ? travel : 0;
    return weft_shmem_locate(to, (const char *)address - below, travel + block, is_dest) + below;
}

WEFT_INLINE void copy_blocks(char *dest, const char *source, weft_shmem_strides shape,
                             size_t bytes) {
    const ptrdiff_t dest_step = (ptrdiff_t)((size_t)shape.dest_stride * shape.size),
                    source_step = (ptrdiff_t)((size_t)shape.source_stride * shape.size);
#pragma GCC unroll 4
    for (ptrdiff_t k = 0; k < (ptrdiff_t)shape.blocks; k++)
        memmove(dest + k * dest_step, source + k * source_step, bytes);
}

void weft_shmem_copy_strided(void *dest, const void *source, weft_shmem_strides shape) {
    const size_t bytes = shape.block * shape.size;
    if (!bytes || !shape.blocks) return;
    if (shape.dest_stride == (ptrdiff_t)shape.block && shape.source_stride == shape.dest_stride) {
        memmove(dest, source, bytes * shape.blocks);
        return;
    }
    switch (bytes) {
    case 1: copy_blocks(dest, source, shape, 1); break;
    case 2: copy_blocks(dest, source, shape, 2); break;
    case 4: copy_blocks(dest, source, shape, 4); break;
    case 8: copy_blocks(dest, source, shape, 8); break;
    case 16: copy_blocks(dest, source, shape, 16); break;
    default: copy_blocks(dest, source, shape, bytes);
    }
}

void weft_shmem_put_strided(weft_shmem_target to, void *dest, const void *source,
                            weft_shmem_strides shape) {
    weft_shmem_copy_strided(weft_shmem_locate_strided(to, dest, shape, true), source, shape);
}

void weft_shmem_get_strided(weft_shmem_target from, void *dest, const void *source,
                            weft_shmem_strides shape) {
    weft_shmem_copy_strided(dest, weft_shmem_locate_strided(from, source, shape, false), shape);
}
