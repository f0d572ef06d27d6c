#ifndef WEFT_SHMEM_HEAP_H
#define WEFT_SHMEM_HEAP_H

/* Frees every block. No PE may use one any more. */
void weft_shmem_heap_stop(void);

#endif
