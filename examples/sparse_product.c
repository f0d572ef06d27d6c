/*
 * sparse_product [ROWS]
 *
 * y = A x for a matrix in compressed sparse rows. A team takes a block of rows, each of its waves
 * one row at a time, and the wave's lanes that row's entries.
 */
#include "example.h"

typedef struct {
    int64_t rows;
    int64_t *start; /* of each row's entries, and their end */
    int32_t *column;
    double *value;
} sparse_matrix;

enum { BLOCK = 64, LONGEST_ROW = 47, SPACING = 3 };

WEFT_TEAM_FOR(multiply, team, (sparse_matrix, a), (const double *, x), (double *, y)) {
    const weft_team wave = weft_team_wave(team);
    const int64_t first = weft_team_index(team) * BLOCK;
    WEFT_WAVE_EACH(team, row, first, first + BLOCK < a.rows ? first + BLOCK : a.rows) {
        double sum = 0;
        WEFT_TEAM_EACH(wave, k, a.start[row], a.start[row + 1]) sum += a.value[k] * x[a.column[k]];
        weft_team_reduce(wave, weft_sum_f64, &sum);
        WEFT_TEAM_SINGLE(wave) y[row] = sum;
    }
}

static int64_t length_of(int64_t row) { return row * 13 % (LONGEST_ROW + 1); }

WEFT_SCAN(place_rows, (row), (weft_sum_i64, entries, final), (int64_t *, start)) {
    *entries += length_of(row);
    if (final) start[row + 1] = *entries;
}

WEFT_FOR(set_up, (row), (sparse_matrix, a), (double *, x)) {
    x[row] = (double)(row % 10);
    for (int64_t k = 0; k < length_of(row); k++) {
        a.column[a.start[row] + k] = (int32_t)((row + k * SPACING) % a.rows);
        a.value[a.start[row] + k] = (double)(k + 1);
    }
}

WEFT_REDUCE(count_wrong, (row), (weft_sum_i64, wrong), (int64_t, rows), (const double *, y)) {
    int64_t wanted = 0;
    for (int64_t k = 0; k < length_of(row); k++)
        wanted += (k + 1) * ((row + k * SPACING) % rows % 10);
    *wrong += y[row] != (double)wanted;
}

int main(int argc, char **argv) {
    sparse_matrix a = {.rows = size_argument(argc, argv, 1000000, INT32_MAX)};
    int64_t entries, wrong;
    a.start = weft_alloc_array(weft_par, "start", a.rows + 1, sizeof *a.start);
    weft_scan(weft_par, weft_range(a.rows), place_rows, &entries, a.start);
    a.column = weft_alloc_array(weft_par, "column", entries, sizeof *a.column);
    a.value = weft_alloc_array(weft_par, "value", entries, sizeof *a.value);
    double *x = weft_alloc_array(weft_par, "x", a.rows, sizeof *x),
           *y = weft_alloc_array(weft_par, "y", a.rows, sizeof *y);
    weft_for(weft_par, weft_range(a.rows), set_up, a, x);

    /* Rows this short would leave most lanes of a whole wave idle. */
    const double start = time_after_fence();
    weft_for(weft_par, weft_league((a.rows + BLOCK - 1) / BLOCK, .lanes = 8), multiply, a, x, y);
    const double seconds = time_after_fence() - start;

    weft_reduce(weft_par, weft_range(a.rows), count_wrong, &wrong, a.rows, y);
    printf("%ld rows and %ld entries in %.3f ms: %s\n", (long)a.rows, (long)entries, seconds * 1e3,
           wrong ? "WRONG" : "correct");
    void *blocks[] = {a.start, a.column, a.value, x, y};
    for (size_t k = 0; k < sizeof blocks / sizeof *blocks; k++) weft_free(blocks[k]);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
