/*
 * matrix_product [N]
 *
 * C = A B for N x N matrices. Each team computes one tile of C, and keeps the tiles of A and B that
 * it is working on in scratch. The kernel is right for any team size, so Weft chooses that.
 */
#include "example.h"

#include <math.h>

WEFT_VIEW(matrix, double, 2);
WEFT_VIEW(const_matrix, const double, 2);

enum { TILE = 32, CELLS = TILE * TILE, STRIP = 4 };

typedef double tile[TILE][TILE];

/* Past the matrix's edge a tile holds zeros. */
static void load_tile(weft_team team, tile to, const_matrix from, int64_t top, int64_t left) {
    WEFT_TEAM_EACH(team, cell, CELLS) {
        const int64_t i = top + cell / TILE, j = left + cell % TILE;
        to[cell / TILE][cell % TILE] =
            i < from.extent[0] && j < from.extent[1] ? weft_at(from, i, j) : 0;
    }
}

/* Waves take strips of rows and lanes take columns, so each number read from `b` serves several
 * sums. */
static void add_product(weft_team team, tile sums, tile a, tile b) {
    WEFT_WAVE_EACH(team, strip, TILE / STRIP) {
        WEFT_TEAM_EACH(weft_team_wave(team), j, TILE) {
            double column[STRIP] = {0};
            for (int k = 0; k < TILE; k++)
                for (int i = 0; i < STRIP; i++) column[i] += a[strip * STRIP + i][k] * b[k][j];
            for (int i = 0; i < STRIP; i++) sums[strip * STRIP + i][j] += column[i];
        }
    }
}

WEFT_TEAM_FOR(multiply, team, (int64_t, across), (matrix, c), (const_matrix, a),
              (const_matrix, b)) {
    tile *tiles = weft_team_scratch(team, 3 * sizeof(tile), 64);
    const int64_t top = weft_team_index(team) / across * TILE,
                  left = weft_team_index(team) % across * TILE;
    WEFT_TEAM_EACH(team, cell, CELLS) tiles[0][cell / TILE][cell % TILE] = 0;
    for (int64_t k = 0; k < a.extent[1]; k += TILE) {
        load_tile(team, tiles[1], a, top, k);
        load_tile(team, tiles[2], b, k, left);
        weft_team_barrier(team);
        add_product(team, tiles[0], tiles[1], tiles[2]);
        weft_team_barrier(team);
    }
    WEFT_TEAM_EACH(team, cell, CELLS) {
        const int64_t i = top + cell / TILE, j = left + cell % TILE;
        if (i < c.extent[0] && j < c.extent[1])
            weft_at(c, i, j) = tiles[0][cell / TILE][cell % TILE];
    }
}

WEFT_FOR(set_up, (i, j), (matrix, a), (matrix, b)) {
    weft_at(a, i, j) = (double)(i + j);
    weft_at(b, i, j) = (double)(i - j);
}

/* The sum over k of (i + k)(k - j) has a closed form. */
WEFT_REDUCE(compare, (i, j), (weft_max_f64, error), (matrix, c)) {
    const double n = (double)c.extent[0], sum = n * (n - 1) / 2, squares = sum * (2 * n - 1) / 3;
    *error = fmax(*error,
                  fabs(weft_at(c, i, j) - (squares + (double)(i - j) * sum - n * (double)(i * j))));
}

int main(int argc, char **argv) {
    const int64_t n = size_argument(argc, argv, 1000, 20000), across = (n + TILE - 1) / TILE;
    const matrix a = weft_view_new(matrix, weft_par, "a", n, n),
                 b = weft_view_new(matrix, weft_par, "b", n, n),
                 c = weft_view_new(matrix, weft_par, "c", n, n);
    weft_for(weft_par, weft_view_range(a), set_up, a, b);

    const double start = time_after_fence();
    weft_for(weft_par, weft_league(across * across, .scratch = 3 * sizeof(tile)), multiply, across,
             c, weft_view_as(const_matrix, a), weft_view_as(const_matrix, b));
    const double seconds = time_after_fence() - start;

    double error;
    weft_reduce(weft_par, weft_view_range(c), compare, &error, c);
    printf("%ld x %ld in %.3f ms, %.1f GFLOP/s: %s\n", (long)n, (long)n, seconds * 1e3,
           2e-9 * pow((double)n, 3) / seconds, error == 0 ? "correct" : "WRONG");
    weft_view_free(a);
    weft_view_free(b);
    weft_view_free(c);
    return error == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
