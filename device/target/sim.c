/* The primitives, for the simulator. weftcc checks their accesses like any others. */
#include "lanes.h"
#include "simulator.h"

uint32_t weft_gpu_thread(void) { return weft_sim_thread(); }
uint32_t weft_gpu_group(void) { return weft_sim_group(); }
uint32_t weft_gpu_groups(void) { return weft_sim_groups(); }
uint32_t weft_gpu_wave_size(void) { return weft_sim_wave_size(); }

void weft_gpu_barrier(void) { weft_sim_barrier(); }
weft_lane_set weft_gpu_lanes_here(void) { return weft_sim_gather(); }
void weft_gpu_barrier_among(weft_lane_set lanes) { weft_sim_exchange(0, 0, lanes); }

uint32_t weft_gpu_shuffle_among(uint32_t value, uint32_t lane, weft_lane_set lanes) {
    return (uint32_t)weft_sim_exchange(value, lane & (weft_sim_wave_size() - 1), lanes);
}

weft_lane_set weft_gpu_vote(bool condition, weft_lane_set lanes) {
    return weft_sim_exchange(condition, WEFT_SIM_VOTE, lanes);
}

weft_lane_set weft_gpu_match(uint32_t key, weft_lane_set lanes) {
    return weft_sim_exchange(key, WEFT_SIM_MATCH, lanes);
}

weft_lane_set weft_gpu_match_byte(uint32_t byte) { return weft_gpu_match(byte, weft_whole_wave()); }

bool weft_gpu_any_in_step(bool condition) { return condition; }
void weft_gpu_pause(uint32_t nanoseconds WEFT_UNUSED) { weft_sim_yield(); }

/* Groups share seats, which puts the search for a free one to the test. */
uint32_t weft_gpu_seat(uint32_t per_processor) {
    return weft_sim_group() * per_processor + weft_sim_thread();
}

void *weft_gpu_shared(void) { return weft_sim_shared(); }
bool weft_gpu_is_shared(const void *pointer WEFT_UNUSED) { return false; }
uint32_t weft_gpu_stack_depth(void) { return weft_sim_stack_depth(); }
bool weft_gpu_is_on_stack(const void *pointer) { return weft_sim_is_on_stack(pointer); }

weft_word_pair weft_gpu_load(const uint64_t *words) {
    return (weft_word_pair){__atomic_load_n(words, __ATOMIC_RELAXED),
                            __atomic_load_n(words + 1, __ATOMIC_RELAXED)};
}

void weft_gpu_store(uint64_t *words, uint64_t first, uint64_t second) {
    __atomic_store_n(words, first, __ATOMIC_RELAXED);
    __atomic_store_n(words + 1, second, __ATOMIC_RELAXED);
}

uint64_t weft_gpu_fetch_add(uint64_t *word, uint64_t value) {
    return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

void weft_gpu_fence_device(void) { __atomic_thread_fence(__ATOMIC_ACQ_REL); }

void weft_gpu_store_to_host(uint64_t *words, uint64_t first, uint64_t second) {
    weft_gpu_store(words, first, second);
}
