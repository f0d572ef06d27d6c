/* Lennard-Jones forces in a periodic mixture, over neighbour lists, in floats. */
#ifndef WEFT_BENCH_LENNARD_JONES_H
#define WEFT_BENCH_LENNARD_JONES_H

#include "dialect.h"

enum { SPECIES_COUNT = 2 };

/* Aligned so that one load fetches it, like CUDA's float4. */
typedef struct __attribute__((aligned(16))) {
    float position[3];
    int species;
} atom;

typedef struct {
    float epsilon, sigma2;
} pair_potential;

typedef struct {
    const atom *atoms;
    const int *neighbours;            /* [neighbour_count][atom_count], so that loads coalesce */
    const pair_potential *potentials; /* [SPECIES_COUNT][SPECIES_COUNT] */
    int atom_count, neighbour_count;
    float box, cutoff;
} liquid;

typedef struct {
    float energy, force[3], virial[6];
} atom_forces;

typedef struct {
    float energy, force_over_r;
} pair_terms;

/* Tapered to zero at the cutoff, so that rounding there cannot make a force jump. */
PHYSICS pair_terms tapered_pair(pair_potential potential, float r2, float inverse_cutoff2) {
    const float inverse2 = 1 / r2, s2 = potential.sigma2 * inverse2, s6 = s2 * s2 * s2;
    const float energy = 4 * potential.epsilon * s6 * (s6 - 1);
    const float force_over_r = 24 * potential.epsilon * s6 * (2 * s6 - 1) * inverse2;
    const float gap = 1 - r2 * inverse_cutoff2;
    return (pair_terms){energy * gap * gap,
                        (force_over_r * gap + 4 * energy * inverse_cutoff2) * gap};
}

PHYSICS void add_pair(atom_forces *sum, pair_terms pair, const float d[3]) {
    sum->energy += pair.energy / 2;
    for (int a = 0, component = 0; a < 3; a++) {
        sum->force[a] += pair.force_over_r * d[a];
        for (int b = 0; b <= a; b++)
            sum->virial[component++] += pair.force_over_r / 2 * d[a] * d[b];
    }
}

PHYSICS atom_forces forces_on(liquid system, int64_t i) {
    const atom self = system.atoms[i];
    const float cutoff2 = system.cutoff * system.cutoff, inverse_cutoff2 = 1 / cutoff2,
                inverse_box = 1 / system.box;
    atom_forces sum = {0, {0}, {0}};
    for (int k = 0; k < system.neighbour_count; k++) {
        const atom other = system.atoms[system.neighbours[(int64_t)k * system.atom_count + i]];
        float d[3], r2 = 0;
        for (int a = 0; a < 3; a++) {
            d[a] = self.position[a] - other.position[a];
            d[a] -= system.box * rintf(d[a] * inverse_box);
            r2 += d[a] * d[a];
        }
        if (r2 >= cutoff2) continue;
        const pair_potential potential =
            system.potentials[self.species * SPECIES_COUNT + other.species];
        add_pair(&sum, tapered_pair(potential, r2, inverse_cutoff2), d);
    }
    return sum;
}

#endif
