/* The lanes that come to an atomic together, and which of them mean the same object. */
#ifndef WEFT_DEVICE_CROWD_H
#define WEFT_DEVICE_CROWD_H

#include "lanes.h"

#include <weft/atomic.h>

typedef struct {
    weft_lane_set lanes, peers; /* each includes this lane */
    bool has_peers;             /* whether any of the lanes has */
} weft_crowd;

static inline bool weft_any(weft_crowd crowd, bool condition) {
    return weft_gpu_vote(condition, crowd.lanes) != 0;
}

/* weftcc answers this. An atomic that another lane makes would escape this one's fences. */
bool weft_gpu_kernel_has_fences(void);

static inline bool weft_may_combine(weft_order order) {
    return order == WEFT_RELAXED && !weft_gpu_kernel_has_fences();
}

/*
 * Matching all addresses is slow when they differ, so each lane first looks at just two others:
 * its neighbour, for sorted or skewed data, and the first lane, for data that cycles.
 */
static inline weft_crowd weft_crowd_at(const void *object, bool may_combine) {
    weft_crowd crowd = {weft_gpu_lanes_here(), weft_own_lane(), false};
    /* Every thread's stack has the same addresses. */
    const uint64_t key =
        !may_combine || weft_gpu_is_on_stack(object) ? weft_lane() : (uintptr_t)object;
    const uint32_t low = (uint32_t)key,
                   previous =
                       weft_gpu_shuffle_among(low, weft_previous_in(crowd.lanes), crowd.lanes),
                   first = weft_gpu_shuffle_among(low, weft_lowest(crowd.lanes), crowd.lanes);
    crowd.has_peers =
        weft_any(crowd, (weft_below(crowd.lanes) != 0) & ((low == previous) | (low == first)));
    if (!crowd.has_peers) return crowd;
    /* The high halves nearly always agree, and a lane whose does not stays out. */
    const uint32_t high = (uint32_t)(key >> 32);
    const bool is_near =
        high == weft_gpu_shuffle_among(high, weft_lowest(crowd.lanes), crowd.lanes);
    const weft_lane_set peers =
        weft_gpu_match(low, crowd.lanes) & weft_gpu_vote(is_near, crowd.lanes);
    if (is_near) crowd.peers = peers;
    return crowd;
}

static inline uint64_t weft_shuffle_word(weft_crowd crowd, uint64_t word, size_t size,
                                         uint32_t lane) {
    const uint64_t low = weft_gpu_shuffle_among((uint32_t)word, lane, crowd.lanes);
    if (size <= 4) return low;
    return low | (uint64_t)weft_gpu_shuffle_among((uint32_t)(word >> 32), lane, crowd.lanes) << 32;
}

#endif
