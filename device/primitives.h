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

/* Two words of global memory, aligned to 16 bytes. Each is a relaxed atomic; the pair is not. */
typedef uint64_t weft_word_pair __attribute__((vector_size(16)));

/* Among the threads of one device. */
weft_word_pair weft_gpu_load(const uint64_t *words);
void weft_gpu_store(uint64_t *words, uint64_t first, uint64_t second);
uint64_t weft_gpu_fetch_add(uint64_t *word, uint64_t value);

void weft_gpu_store_to_host(uint64_t *words, uint64_t first, uint64_t second);

#endif
