/* The Rayleigh-Sommerfeld field of a flat array of emitters in a lossy medium, in floats. */
#ifndef WEFT_BENCH_DIFFRACTION_H
#define WEFT_BENCH_DIFFRACTION_H

#include "dialect.h"

typedef struct {
    float x, y, in_phase, quadrature;
} emitter;

typedef struct {
    const emitter *emitters;
    int emitter_count;
    float wavenumber, absorption, screen_distance, pixel_pitch;
} phased_array;

PHYSICS complex_f32 propagator(complex_f32 ik, float dx, float dy, float dz) {
    const float r = sqrtf(dx * dx + dy * dy + dz * dz), inverse = 1 / r;
    return cexpf(ik * r) * (inverse - ik) * (dz * inverse * inverse);
}

PHYSICS complex_f32 field_at(phased_array array, int64_t row, int64_t column) {
    const float x = array.pixel_pitch * (float)column, y = array.pixel_pitch * (float)row;
    const complex_f32 ik = make_complex(-array.absorption, array.wavenumber);
    complex_f32 field = 0;
    for (int k = 0; k < array.emitter_count; k++) {
        const emitter e = array.emitters[k];
        field += make_complex(e.in_phase, e.quadrature) *
                 propagator(ik, x - e.x, y - e.y, array.screen_distance);
    }
    return field;
}

#endif
