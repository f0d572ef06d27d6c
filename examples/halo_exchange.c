/*
 * weftrun -n N halo_exchange [SIDE]
 *
 * Lets a sine wave decay on a square whose rows are shared out among the PEs. Each step puts its
 * edge rows into the neighbours' halos with a signal, so no step needs a barrier.
 */
#include "example.h"

#include <math.h>
#include <shmem.h>

enum { STEPS = 200, FROM_ABOVE = 0, FROM_BELOW = 1 };

WEFT_FOR(relax, (i, j), (int64_t, width), (const double *, old), (double *, next)) {
    const double *at = old + i * width + j;
    next[i * width + j] = (at[-width] + at[width] + at[-1] + at[1]) / 4;
}

static uint64_t rows_received[2];
static double error;

static int64_t first_row(int64_t side, int pe) { return side * pe / shmem_n_pes(); }
static int64_t rows_of(int64_t side, int pe) {
    return first_row(side, pe + 1) - first_row(side, pe);
}

/* A neighbour can be only one step ahead, and then writes to the other grid. */
static void exchange(double *grid, int64_t side, uint64_t step) {
    const int me = shmem_my_pe();
    const int64_t width = side + 2;
    const bool has_above = me > 0, has_below = me + 1 < shmem_n_pes();
    if (has_above)
        shmem_put_signal(grid + (rows_of(side, me - 1) + 1) * width, grid + width, (size_t)width,
                         &rows_received[FROM_BELOW], step, SHMEM_SIGNAL_SET, me - 1);
    if (has_below)
        shmem_put_signal(grid, grid + rows_of(side, me) * width, (size_t)width,
                         &rows_received[FROM_ABOVE], step, SHMEM_SIGNAL_SET, me + 1);
    shmem_wait_until_all(rows_received, 2, (int[]){!has_above, !has_below}, SHMEM_CMP_GE, step);
}

static double wave(int64_t side, int64_t row, int64_t column) {
    return sin(M_PI * (double)row / (double)(side + 1)) *
           sin(M_PI * (double)column / (double)(side + 1));
}

int main(int argc, char **argv) {
    const int64_t wanted = size_argument(argc, argv, 1000, 100000);
    shmem_init();
    const int me = shmem_my_pe(), n_pes = shmem_n_pes();
    const int64_t side = wanted < n_pes ? n_pes : wanted, width = side + 2,
                  first = first_row(side, me), rows = rows_of(side, me),
                  cells = (side / n_pes + 3) * width;
    double *grids = shmem_calloc(2 * (size_t)cells, sizeof *grids);
    if (!grids) shmem_global_exit(EXIT_FAILURE);
    for (int64_t i = 1; i <= rows; i++)
        for (int64_t j = 1; j <= side; j++) grids[i * width + j] = wave(side, first + i, j);

    for (int step = 0; step < STEPS; step++) {
        double *old = grids + step % 2 * cells, *next = grids + (step + 1) % 2 * cells;
        exchange(old, side, (uint64_t)step + 1);
        weft_for(weft_openmp, weft_box({1, rows + 1}, {1, side + 1}), relax, width, old, next);
    }

    const double decay = pow(cos(M_PI / (double)(side + 1)), STEPS),
                 *last = grids + STEPS % 2 * cells;
    for (int64_t i = 1; i <= rows; i++)
        for (int64_t j = 1; j <= side; j++)
            error = fmax(error, fabs(last[i * width + j] - decay * wave(side, first + i, j)));
    shmem_max_reduce(SHMEM_TEAM_WORLD, &error, &error, 1);
    if (me == 0) printf("%lld rows on %d PEs: largest error %.1e\n", (long long)side, n_pes, error);
    shmem_free(grids);
    shmem_finalize();
    return error < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}
