/* Neutron cross sections of mixtures: a binary search and an interpolation for each nuclide. */
#ifndef WEFT_BENCH_CROSS_SECTIONS_H
#define WEFT_BENCH_CROSS_SECTIONS_H

#include "dialect.h"

enum { REACTION_COUNT = 6, COLD_KELVIN = 300, HOT_KELVIN = 2500 };

typedef struct {
    double of[REACTION_COUNT];
} cross_sections;

typedef struct {
    double energy;
    cross_sections cold, hot;
} grid_point;

typedef struct {
    const grid_point *grid; /* by rising energy */
    int point_count;
} nuclide;

typedef struct {
    int nuclide_index;
    double density;
} constituent;

typedef struct {
    const constituent *constituents;
    int constituent_count;
    double kelvin;
} material;

typedef struct {
    double energy;
    int material_index;
} neutron;

typedef struct {
    const nuclide *nuclides;
    const material *materials;
    const neutron *neutrons;
} reactor;

PHYSICS cross_sections interpolate(cross_sections low, cross_sections high, double fraction) {
    for (int r = 0; r < REACTION_COUNT; r++) low.of[r] += fraction * (high.of[r] - low.of[r]);
    return low;
}

PHYSICS const grid_point *point_below(nuclide table, double energy) {
    int low = 0, high = table.point_count - 1;
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        if (table.grid[middle].energy > energy) high = middle;
        else low = middle;
    }
    return &table.grid[low];
}

PHYSICS cross_sections microscopic(nuclide table, double energy, double warmth) {
    const grid_point *low = point_below(table, energy), *high = low + 1;
    const double fraction = (energy - low->energy) / (high->energy - low->energy);
    return interpolate(interpolate(low->cold, high->cold, fraction),
                       interpolate(low->hot, high->hot, fraction), warmth);
}

/* Doppler widths grow as the root of the temperature. */
PHYSICS double warmth_of(double kelvin) {
    const double cold = COLD_KELVIN, hot = HOT_KELVIN;
    return (sqrt(kelvin) - sqrt(cold)) / (sqrt(hot) - sqrt(cold));
}

PHYSICS cross_sections macroscopic(reactor core, int64_t i) {
    const neutron particle = core.neutrons[i];
    const material mixture = core.materials[particle.material_index];
    const double warmth = warmth_of(mixture.kelvin);
    cross_sections sum = {{0}};
    for (int k = 0; k < mixture.constituent_count; k++) {
        const constituent part = mixture.constituents[k];
        const cross_sections micro =
            microscopic(core.nuclides[part.nuclide_index], particle.energy, warmth);
        for (int r = 0; r < REACTION_COUNT; r++) sum.of[r] += part.density * micro.of[r];
    }
    return sum;
}

#endif
