/*
 * heat [N | NX NY NZ]
 *
 * The steady temperature of a heated unit cube whose walls are held at 0, on a grid of that many
 * inner points. It solves -laplace(u) = f by conjugate gradients until the residual has converged,
 * and compares u with the analytic solution.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <weft.h>

static const double tolerance = 1e-9; /* of the residual, relative to the first */

typedef struct {
    int64_t n[3];     /* inner points; the walls are at index 0 and n + 1 */
    double weight[3]; /* 1 / spacing^2 */
} grid;

static int64_t at(grid g, int64_t i, int64_t j, int64_t k) {
    return (i * (g.n[1] + 2) + j) * (g.n[2] + 2) + k;
}

static double coordinate(grid g, int axis, int64_t index) {
    return (double)index / (double)(g.n[axis] + 1);
}

/* The solution is a product of three such bumps. */
static double bump(double x) { return x * (1 - x) * exp(x); }
static double bump_curvature(double x) { return -x * (x + 3) * exp(x); }

WEFT_REDUCE(set_source, (i, j, k), (weft_sum_f64, norm), (grid, g), (double *, residual),
            (double *, direction)) {
    const double x = coordinate(g, 0, i), y = coordinate(g, 1, j), z = coordinate(g, 2, k);
    const double f =
        -(bump_curvature(x) * bump(y) * bump(z) + bump(x) * bump_curvature(y) * bump(z) +
          bump(x) * bump(y) * bump_curvature(z));
    residual[at(g, i, j, k)] = direction[at(g, i, j, k)] = f;
    *norm += f * f;
}

WEFT_REDUCE(conduct, (i, j, k), (weft_sum_f64, energy), (grid, g), (const double *restrict, p),
            (double *restrict, flow)) {
    const double twice = 2 * p[at(g, i, j, k)];
    const double out = g.weight[0] * (twice - p[at(g, i - 1, j, k)] - p[at(g, i + 1, j, k)]) +
                       g.weight[1] * (twice - p[at(g, i, j - 1, k)] - p[at(g, i, j + 1, k)]) +
                       g.weight[2] * (twice - p[at(g, i, j, k - 1)] - p[at(g, i, j, k + 1)]);
    flow[at(g, i, j, k)] = out;
    *energy += 0.5 * twice * out;
}

WEFT_REDUCE(relax, (c), (weft_sum_f64, norm), (double, step), (const double *, flow),
            (double *, residual)) {
    const double r = residual[c] - step * flow[c];
    residual[c] = r;
    *norm += r * r;
}

WEFT_FOR(advance, (c), (double, step), (double, turn), (const double *, residual),
         (double *, direction), (double *, u)) {
    const double p = direction[c], next = residual[c] + turn * p;
    u[c] += step * p;
    direction[c] = next;
}

WEFT_REDUCE(compare, (i, j, k), (weft_max_f64, worst), (grid, g), (const double *, u)) {
    const double exact =
        bump(coordinate(g, 0, i)) * bump(coordinate(g, 1, j)) * bump(coordinate(g, 2, k));
    const double error = fabs(u[at(g, i, j, k)] - exact);
    weft_join(weft_max_f64, worst, isnan(error) ? INFINITY : error);
}

static grid read_grid(int argc, char **argv) {
    enum { MOST_POINTS = 1000000 }; /* along one axis, so that the count of cells cannot overflow */
    grid g;
    for (int axis = 0; axis < 3; axis++) {
        char *end, *text = argc == 1 ? "100" : argv[argc == 4 ? 1 + axis : 1];
        g.n[axis] = strtoll(text, &end, 10);
        if (*end || g.n[axis] < 1 || g.n[axis] > MOST_POINTS || argc == 3 || argc > 4) {
            fprintf(stderr, "usage: heat [N | NX NY NZ], each a whole number from 1 to %d\n",
                    MOST_POINTS);
            exit(2);
        }
        g.weight[axis] = pow((double)g.n[axis] + 1, 2);
    }
    return g;
}

static double seconds(void) {
    struct timespec t;
    timespec_get(&t, TIME_UTC);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* Returns whether it converged. */
static bool solve(grid g, weft_range3 inside, int64_t cells, double *u) {
    double *residual = weft_alloc_array(weft_par, "residual", cells, sizeof *u);
    double *direction = weft_alloc_array(weft_par, "direction", cells, sizeof *u);
    double *flow = weft_alloc_array(weft_par, "flow", cells, sizeof *u);
    double first, norm, energy;
    weft_reduce(weft_par, inside, set_source, &first, g, residual, direction);

    const int64_t most_iterations = 100 + 20 * (g.n[0] + g.n[1] + g.n[2]);
    const double start = seconds();
    int64_t iterations = 0;
    for (norm = first; norm > tolerance * tolerance * first && iterations < most_iterations;
         iterations++) {
        const double previous = norm;
        weft_reduce(weft_par, inside, conduct, &energy, g, direction, flow);
        weft_reduce(weft_par, weft_range(cells), relax, &norm, previous / energy, flow, residual);
        weft_for(weft_par, weft_range(cells), advance, previous / energy, norm / previous, residual,
                 direction, u);
    }
    weft_fence(weft_par);
    const double elapsed = seconds() - start, arrays_moved = 2 + 3 + 5;
    printf("  residual down to %.1e in %" PRId64 " iterations, %.3f s, %.1f GB/s\n",
           sqrt(norm / first), iterations, elapsed,
           arrays_moved * sizeof *u * (double)cells * (double)iterations / elapsed / 1e9);
    weft_free(flow);
    weft_free(direction);
    weft_free(residual);
    return norm <= tolerance * tolerance * first;
}

int main(int argc, char **argv) {
    const grid g = read_grid(argc, argv);
    const weft_range3 inside = weft_box({1, g.n[0] + 1}, {1, g.n[1] + 1}, {1, g.n[2] + 1});
    const int64_t cells = (g.n[0] + 2) * (g.n[1] + 2) * (g.n[2] + 2);
    weft_description device;
    weft_describe(weft_par, &device);
    printf("heat, %" PRId64 " x %" PRId64 " x %" PRId64 " points, on %s: %s\n", g.n[0], g.n[1],
           g.n[2], device.backend_name, device.device_name);

    double *u = weft_alloc_array(weft_par, "u", cells, sizeof *u), error;
    const bool converged = solve(g, inside, cells, u);
    weft_reduce(weft_par, inside, compare, &error, g, u);
    weft_free(u);

    /* The maximum principle bounds the error by h^2 max|u''''| / 96 for each axis, which is 0.0870
     * h^2. */
    const double bound = 0.087 * (1 / g.weight[0] + 1 / g.weight[1] + 1 / g.weight[2]) + tolerance;
    const bool right = converged && error <= bound;
    printf("  largest error against the analytic solution %.2e, bound %.2e: %s\n", error, bound,
           right ? "correct" : "WRONG");
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
