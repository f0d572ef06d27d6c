/* A GPU's table of locks. */
#ifndef WEFT_DEVICE_LOCKS_H
#define WEFT_DEVICE_LOCKS_H

#include <weft/detail/atomic_words.h>

/* A lock is held by the ticket whose number equals `served`, and free if none is drawn. */
typedef struct {
    _Alignas(16) uint64_t drawn;
    uint64_t served;
} weft_gpu_lock;

/* weftcc answers this from the kernel's context. */
weft_gpu_lock *weft_gpu_locks(void);

#endif
