/* All that the patterns need from a GPU. Each file in target/ defines these for one vendor. */
#ifndef WEFT_DEVICE_PRIMITIVES_H
#define WEFT_DEVICE_PRIMITIVES_H

#include <weft/detail/compiler.h>

uint32_t weft_gpu_thread(void); /* within its group */
uint32_t weft_gpu_group(void);
uint32_t weft_gpu_groups(void);
uint32_t weft_gpu_wave_size(void); /* on hardware a constant, once the target is linked */

/* Every thread of the group must arrive. It orders their memory accesses. */
void weft_gpu_barrier(void);

/* A bit for each lane of a wave. All the lanes of a set must make a call that names it. */
typedef uint64_t weft_lane_set;

/* Some of the lanes that are making this call now, this one included. All get the same answer. */
weft_lane_set weft_gpu_lanes_here(void);

void weft_gpu_barrier_among(weft_lane_set lanes);

/* The `value` of another lane, whose number wraps at the wave's size. Junk if that is not one. */
uint32_t weft_gpu_shuffle_among(uint32_t value, uint32_t lane, weft_lane_set lanes);

/* Those whose `condition` holds, and those whose `key` equals this lane's. */
weft_lane_set weft_gpu_vote(bool condition, weft_lane_set lanes);
weft_lane_set weft_gpu_match(uint32_t key, weft_lane_set lanes);
weft_lane_set weft_gpu_match_byte(uint32_t byte); /* quicker, and among the whole wave */

/*
 * Whether `condition` holds in any lane that runs in lockstep with this one. A lane that waits for
 * its neighbours loops on this, so that their work stays inside the loop, where they can run.
 */
bool weft_gpu_any_in_step(bool condition);

/* Lets others run for roughly so long, in a loop that waits. */
void weft_gpu_pause(uint32_t nanoseconds);

/* A number that few other running threads have, if a processor holds so many. */
uint32_t weft_gpu_seat(uint32_t per_processor);

/* In a team kernel, keeps registers few enough for so many teams on a processor. It leaves no code.
 */
void weft_gpu_must_fit(uint32_t teams, uint32_t team_size);

/* The group's shared memory, aligned to 64 bytes. */
void *weft_gpu_shared(void);
bool weft_gpu_is_shared(const void *pointer); /* false where each group's has its own addresses */

/* Grows with the stack, in bytes, from a start that is the same in every thread. */
uint32_t weft_gpu_stack_depth(void);
bool weft_gpu_is_on_stack(const void *pointer);

/* Two words of global memory, aligned to 16 bytes. Each is a relaxed atomic; the pair is not. */
typedef uint64_t weft_word_pair __attribute__((vector_size(16)));

/* Among the threads of one device. */
weft_word_pair weft_gpu_load(const uint64_t *words);
void weft_gpu_store(uint64_t *words, uint64_t first, uint64_t second);
uint64_t weft_gpu_fetch_add(uint64_t *word, uint64_t value);
void weft_gpu_fence_device(void); /* acquire and release */

void weft_gpu_store_to_host(uint64_t *words, uint64_t first, uint64_t second);

#endif
