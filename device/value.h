/* Moving and joining values of any size within a wave and a group. Joins keep the lanes' order. */
#ifndef WEFT_DEVICE_VALUE_H
#define WEFT_DEVICE_VALUE_H

#include "lanes.h"
#include "pattern.h"

static inline uint32_t weft_wave(void) { return weft_gpu_thread() / weft_gpu_wave_size(); }
static inline uint32_t weft_waves(void) { return WEFT_GROUP_SIZE / weft_gpu_wave_size(); }

/* In the widest units that the alignment allows, which memcpy would not know to use. */
static inline void weft_value_copy(const weft_body *body, void *to, const void *from) {
    typedef uint64_t __attribute__((may_alias)) wide;
    typedef uint16_t __attribute__((may_alias)) narrow;
    const size_t size = body->value_size;
    if (body->value_align >= 8) {
        WEFT_IN_BURSTS
        for (size_t k = 0; k < size / 8; k++) ((wide *)to)[k] = ((const wide *)from)[k];
    } else if (body->value_align == 4) {
        WEFT_IN_BURSTS
        for (size_t k = 0; k < size / 4; k++) ((weft_piece *)to)[k] = ((const weft_piece *)from)[k];
    } else if (body->value_align == 2) {
        WEFT_IN_BURSTS
        for (size_t k = 0; k < size / 2; k++) ((narrow *)to)[k] = ((const narrow *)from)[k];
    } else {
        WEFT_IN_BURSTS
        for (size_t k = 0; k < size; k++) ((char *)to)[k] = ((const char *)from)[k];
    }
}

/* Values in the group's shared memory. */
static inline void *weft_shared_slot(const weft_body *body, uint32_t slot) {
    return (char *)weft_gpu_shared() + WEFT_SHARED_HEADER +
           (size_t)(slot * (uint32_t)body->value_size);
}

static inline weft_piece *weft_large_slot(const weft_body *body, uint32_t slot) {
    const uint32_t pitch = (uint32_t)weft_large_value_pitch(body->value_size, body->value_align);
    return (weft_piece *)((char *)weft_gpu_shared() + WEFT_SHARED_HEADER + (size_t)(slot * pitch));
}

static inline uint64_t *weft_shared_ticket(void) {
    return &((weft_shared_header *)weft_gpu_shared())->ticket;
}

static inline void weft_value_shuffle(const weft_body *body, weft_piece *to, const weft_piece *from,
                                      uint32_t lane) {
    WEFT_IN_BURSTS
    for (size_t k = 0; k * sizeof *to < body->value_size; k++)
        to[k] = weft_gpu_shuffle(from[k], lane);
}

/* Leaves the join of the wave's values in lane 0. */
static inline void weft_wave_reduce(const weft_body *body, weft_piece *value) {
    WEFT_VALUE(other);
    for (uint32_t distance = 1; distance < weft_gpu_wave_size(); distance *= 2) {
        weft_value_shuffle(body, other, value, weft_lane() ^ distance);
        body->join(value, other);
    }
}

/* Leaves in each lane the join of the values up to and including its own. */
static inline void weft_wave_scan(const weft_body *body, weft_piece *value) {
    WEFT_VALUE(lower);
    for (uint32_t distance = 1; distance < weft_gpu_wave_size(); distance *= 2) {
        weft_value_shuffle(body, lower, value, weft_lane() - distance);
        if (weft_lane() < distance) continue;
        body->join(lower, value);
        weft_value_copy(body, value, lower);
    }
}

#endif
