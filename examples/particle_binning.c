/*
 * particle_binning [PARTICLES]
 *
 * Draws a cloud of particles, drops those outside a box, and sorts the rest by the cell that holds
 * them, as a particle code does before it looks for neighbours. Every back end prints the same
 * mass.
 */
#include "example.h"

#include <math.h>

enum { SIDE = 32, CELLS = SIDE * SIDE * SIDE, SEED = 2718 };

typedef struct {
    double position[3], mass;
} particle;

/* The box goes from -2 to 2, and outside it this gives -1. */
static int32_t cell_of(particle p) {
    int32_t cell = 0;
    for (int d = 0; d < 3; d++) {
        const double place = floor(p.position[d] * (SIDE / 4.0)) + SIDE / 2.0;
        if (place < 0 || place >= SIDE) return -1;
        cell = cell * SIDE + (int32_t)place;
    }
    return cell;
}

WEFT_FOR(draw, (i), (particle *, particles)) {
    weft_random random = weft_random_stream(SEED, (uint64_t)i);
    for (int d = 0; d < 3; d++) particles[i].position[d] = weft_random_normal(&random);
    particles[i].mass = weft_random_uniform(&random);
}

WEFT_SELECTOR(is_inside, (i), (particle, p)) { return cell_of(p) >= 0; }

WEFT_SCATTER(count_cells, (i), (weft_bins_i64, counts), (const particle *, particles),
             (int32_t *, cells)) {
    cells[i] = cell_of(particles[i]);
    weft_scatter_add(counts, cells[i], 1);
}

WEFT_REDUCE(weigh, (i), (weft_exact_sum_f64, mass), (const particle *, particles)) {
    weft_exact_add(mass, particles[i].mass);
}

static double mass_of(const particle *particles, int64_t count) {
    weft_exact mass;
    weft_reduce(weft_par, weft_range(count), weigh, &mass, particles);
    return weft_exact_value(&mass);
}

WEFT_REDUCE(count_wrong, (cell), (weft_sum_i64, wrong), (const particle *, particles),
            (const int32_t *, cells), (int64_t, count), (const int64_t *, counts)) {
    const int64_t first = weft_lower_bound(cells, count, (int32_t)cell),
                  end = weft_upper_bound(cells, count, (int32_t)cell);
    *wrong += end - first != counts[cell];
    for (int64_t i = first; i < end; i++) *wrong += cell_of(particles[i]) != cell;
}

int main(int argc, char **argv) {
    const int64_t drawn = size_argument(argc, argv, 4000000, INT32_MAX);
    particle *particles = weft_alloc_array(weft_par, "particles", drawn, sizeof *particles);
    int32_t *cells = weft_alloc_array(weft_par, "cells", drawn, sizeof *cells);
    int64_t *counts = weft_alloc_array(weft_par, "counts", CELLS, sizeof *counts), count, wrong;
    weft_for(weft_par, weft_range(drawn), draw, particles);
    weft_select(weft_par, is_inside, particles, drawn, particles, drawn, &count);
    const double mass = mass_of(particles, count), start = time_after_fence();
    weft_scatter(weft_par, weft_range(count), count_cells, counts, CELLS, particles, cells);
    weft_sort_by_key(weft_par, cells, particles, count);
    const double seconds = time_after_fence() - start;

    /* An exact sum does not depend on the order. */
    weft_reduce(weft_par, weft_range(CELLS), count_wrong, &wrong, particles, cells, count, counts);
    wrong += mass_of(particles, count) != mass;
    printf("%ld particles of mass %.17g binned in %.3f ms: %s\n", (long)count, mass, seconds * 1e3,
           wrong ? "WRONG" : "correct");
    void *blocks[] = {particles, cells, counts};
    for (size_t k = 0; k < sizeof blocks / sizeof *blocks; k++) weft_free(blocks[k]);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
