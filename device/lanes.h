/* Sets of a wave's lanes. Where a wave has 32, these spare a GPU the arithmetic of 64 bits. */
#ifndef WEFT_DEVICE_LANES_H
#define WEFT_DEVICE_LANES_H

#include "primitives.h"

static inline bool weft_wave_is_narrow(void) { return weft_gpu_wave_size() == 32; }
static inline uint32_t weft_lane(void) { return weft_gpu_thread() % weft_gpu_wave_size(); }

static inline weft_lane_set weft_lanes_from(uint32_t first, uint32_t count) {
    return weft_wave_is_narrow() ? ~0U >> (32 - count) << first : ~0ULL >> (64 - count) << first;
}

static inline weft_lane_set weft_whole_wave(void) {
    return weft_lanes_from(0, weft_gpu_wave_size());
}
static inline weft_lane_set weft_own_lane(void) { return weft_lanes_from(weft_lane(), 1); }

static inline weft_lane_set weft_below(weft_lane_set set) {
    return weft_wave_is_narrow() ? (uint32_t)set & ((uint32_t)weft_own_lane() - 1)
                                 : set & (weft_own_lane() - 1);
}

static inline uint32_t weft_count_of(weft_lane_set set) {
    return (uint32_t)(weft_wave_is_narrow() ? __builtin_popcount((uint32_t)set)
                                            : __builtin_popcountll(set));
}

static inline uint32_t weft_highest(weft_lane_set set) {
    return (uint32_t)(weft_wave_is_narrow() ? 31 - __builtin_clz((uint32_t)set)
                                            : 63 - __builtin_clzll(set));
}

static inline uint32_t weft_lowest(weft_lane_set set) {
    return (uint32_t)(weft_wave_is_narrow() ? __builtin_ctz((uint32_t)set) : __builtin_ctzll(set));
}

/* The nearest of `set` below this lane, or else this one. */
static inline uint32_t weft_previous_in(weft_lane_set set) {
    return weft_below(set) ? weft_highest(weft_below(set)) : weft_lane();
}

static inline void weft_gpu_wave_barrier(void) { weft_gpu_barrier_among(weft_whole_wave()); }

static inline uint32_t weft_gpu_shuffle(uint32_t value, uint32_t lane) {
    return weft_gpu_shuffle_among(value, lane, weft_whole_wave());
}

#endif
