/*
 * The reflection of light from a stack of absorbing films, by characteristic matrices, and its
 * derivative with respect to the scale of all thicknesses. Four complex matrices stay live through
 * the loop over layers, which takes 64 registers before any arithmetic. Lengths are in micrometres.
 */
#ifndef WEFT_BENCH_THIN_FILM_H
#define WEFT_BENCH_THIN_FILM_H

#include "dialect.h"

enum { OSCILLATOR_COUNT = 2 };

typedef struct {
    double strength, resonance, damping;
} oscillator;

typedef struct {
    double background;
    oscillator oscillators[OSCILLATOR_COUNT];
} dielectric;

typedef struct {
    dielectric medium;
    double thickness;
} layer;

typedef struct {
    const layer *layers;
    int layer_count;
    dielectric substrate;
    double first_wavelength, wavelength_step, angle_step;
} coating;

typedef struct {
    double reflectance_s, reflectance_p, slope_s, slope_p, retardance;
} reflection;

typedef struct {
    double wavenumber, sine;
} ray;

/* The admittance of s-polarised light is also the wave's normal component, over the wavenumber. */
typedef struct {
    complex_f64 s, p;
} admittances;

typedef struct {
    complex_f64 a, b, c, d;
} matrix;

typedef struct {
    matrix value, slope;
} transfer;

typedef struct {
    complex_f64 value, slope;
} amplitude;

PHYSICS complex_f64 permittivity(dielectric medium, double wavenumber) {
    complex_f64 sum = medium.background;
    for (int k = 0; k < OSCILLATOR_COUNT; k++) {
        const oscillator o = medium.oscillators[k];
        const double peak = o.resonance * o.resonance;
        sum += o.strength * peak /
               make_complex(peak - wavenumber * wavenumber, -o.damping * wavenumber);
    }
    return sum;
}

PHYSICS admittances admittances_of(dielectric medium, ray light) {
    const complex_f64 epsilon = permittivity(medium, light.wavenumber);
    const complex_f64 normal = csqrt(epsilon - light.sine * light.sine);
    return (admittances){normal, epsilon / normal};
}

PHYSICS matrix matrix_sum(matrix x, matrix y) {
    return (matrix){x.a + y.a, x.b + y.b, x.c + y.c, x.d + y.d};
}

PHYSICS matrix matrix_product(matrix x, matrix y) {
    return (matrix){x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c,
                    x.c * y.b + x.d * y.d};
}

PHYSICS transfer chain(transfer x, transfer y) {
    return (transfer){
        matrix_product(x.value, y.value),
        matrix_sum(matrix_product(x.slope, y.value), matrix_product(x.value, y.slope))};
}

PHYSICS transfer film_transfer(complex_f64 admittance, complex_f64 phase, complex_f64 cosine,
                               complex_f64 sine) {
    const complex_f64 minus_i = make_complex(0.0, -1.0);
    const complex_f64 upper = minus_i / admittance, lower = minus_i * admittance;
    const complex_f64 cosine_slope = -phase * sine, sine_slope = phase * cosine;
    return (transfer){{cosine, upper * sine, lower * sine, cosine},
                      {cosine_slope, upper * sine_slope, lower * sine_slope, cosine_slope}};
}

PHYSICS amplitude reflected(transfer stack, double air, complex_f64 substrate) {
    const matrix m = stack.value, dm = stack.slope;
    const complex_f64 electric = air * (m.a + m.b * substrate), magnetic = m.c + m.d * substrate;
    const complex_f64 electric_slope = air * (dm.a + dm.b * substrate),
                      magnetic_slope = dm.c + dm.d * substrate;
    const complex_f64 incident = electric + magnetic;
    return (amplitude){(electric - magnetic) / incident,
                       2.0 * (electric_slope * magnetic - electric * magnetic_slope) /
                           (incident * incident)};
}

PHYSICS double overlap(complex_f64 x, complex_f64 y) {
    return creal(x) * creal(y) + cimag(x) * cimag(y);
}

PHYSICS reflection reflect(coating stack, int64_t angle_index, int64_t wavelength_index) {
    const double angle = stack.angle_step * ((double)angle_index + 0.5);
    const double wavelength =
        stack.first_wavelength + stack.wavelength_step * (double)wavelength_index;
    const ray light = {2 * M_PI / wavelength, sin(angle)};
    transfer s = {{1, 0, 0, 1}, {0, 0, 0, 0}}, p = s;
    for (int k = 0; k < stack.layer_count; k++) {
        const layer film = stack.layers[k];
        const admittances y = admittances_of(film.medium, light);
        const complex_f64 phase = light.wavenumber * film.thickness * y.s;
        const complex_f64 cosine = ccos(phase), sine = csin(phase);
        s = chain(s, film_transfer(y.s, phase, cosine, sine));
        p = chain(p, film_transfer(y.p, phase, cosine, sine));
    }
    const admittances substrate = admittances_of(stack.substrate, light);
    const amplitude rs = reflected(s, cos(angle), substrate.s),
                    rp = reflected(p, 1 / cos(angle), substrate.p);
    return (reflection){overlap(rs.value, rs.value), overlap(rp.value, rp.value),
                        2 * overlap(rs.value, rs.slope), 2 * overlap(rp.value, rp.slope),
                        carg(rp.value / rs.value)};
}

#endif
