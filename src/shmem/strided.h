/* Transfers of blocks that lie apart. A stride may have any sign. */
#ifndef WEFT_SHMEM_STRIDED_H
#define WEFT_SHMEM_STRIDED_H

#include <stdbool.h>
#include <weft/detail/shmem_map.h>

/* All but the size are in elements. */
typedef struct {
    size_t size;
    ptrdiff_t dest_stride, source_stride;
    size_t block, blocks;
} weft_shmem_strides;

/* Where the first block lies in that PE. Ends the job unless all blocks are symmetric. */
char *weft_shmem_locate_strided(weft_shmem_target to, const void *address, weft_shmem_strides shape,
                                bool is_dest);

void weft_shmem_copy_strided(void *dest, const void *source, weft_shmem_strides shape);

void weft_shmem_put_strided(weft_shmem_target to, void *dest, const void *source,
                            weft_shmem_strides shape);
void weft_shmem_get_strided(weft_shmem_target from, void *dest, const void *source,
                            weft_shmem_strides shape);

#endif
