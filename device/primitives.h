/* All that the patterns need from a GPU. Each file in target/ defines these for one vendor. */
#ifndef WEFT_DEVICE_PRIMITIVES_H
#define WEFT_DEVICE_PRIMITIVES_H

#include <stdint.h>

uint32_t weft_gpu_thread(void); /* within its group */
uint32_t weft_gpu_group(void);
uint32_t weft_gpu_groups(void);
uint32_t weft_gpu_wave_size(void); /* a constant, once the target is linked */

/* Every thread of the group, or lane of the wave, must arrive. Each orders shared memory. */
void weft_gpu_barrier(void);
void weft_gpu_wave_barrier(void);

/* The `value` of another lane, whose number wraps at the wave's size. Every lane must call it. */
uint32_t weft_gpu_shuffle(uint32_t value, uint32_t lane);

/* The group's shared memory, aligned to 64 bytes. */
void *weft_gpu_shared(void);

/* Relaxed atomics on global memory, among the threads of one device. */
uint64_t weft_gpu_load(const uint64_t *word);
void weft_gpu_store(uint64_t *word, uint64_t value);
uint64_t weft_gpu_fetch_add(uint64_t *word, uint64_t value);

/* A relaxed atomic store that the host can see. */
void weft_gpu_store_to_host(uint64_t *word, uint64_t value);

#endif
