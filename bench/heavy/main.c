/*
 * bench-heavy [--peer MODULE] [FILTER...]
 *
 * Times compute-heavy and register-heavy kernels in Weft, and their CUDA twins in alternating
 * rounds, on the cases whose names contain a filter.
 */
#include "../harness.h"
#include "check.h"
#include "inputs.h"

#include <stdio.h>
#include <stdlib.h>

static const double target = 1;

typedef struct {
    int rows, columns;
} extents;

typedef struct {
    const char *name;
    heavy_workload workload;
    bool is_sum;
    extents on_gpu, on_cpu;
} heavy_case;

static const heavy_case cases[] = {
    {"lookup f64", LOOKUP, false, {1, 2000003}, {1, 20011}},
    {"lookup f64", LOOKUP, false, {1, 10007}, {1, 307}},
    {"lookup sum f64", LOOKUP, true, {1, 2000003}, {1, 20011}},
    {"thin film f64", THIN_FILM, false, {900, 1201}, {30, 41}},
    {"thin film f64", THIN_FILM, false, {45, 201}, {3, 11}},
    {"thin film sum f64", THIN_FILM, true, {900, 1201}, {30, 41}},
    {"diffraction f32", DIFFRACTION, false, {1080, 1920}, {27, 48}},
    {"diffraction f32", DIFFRACTION, false, {90, 160}, {9, 16}},
    {"n-body f64", GRAVITY, false, {1, 32768}, {1, 1024}},
    {"n-body f64", GRAVITY, false, {1, 1000}, {1, 100}},
    {"lennard-jones f32", LENNARD_JONES, false, {1, 100 * 100 * 100}, {1, 24 * 24 * 24}},
    {"lennard-jones f32", LENNARD_JONES, false, {1, 30 * 30 * 30}, {1, 7 * 7 * 7}},
};

static bool run_case(const harness *h, const bench_call *blank, const char *name) {
    bench_call calls[MOST_SIDES];
    input_store stores[MOST_SIDES];
    contender contenders[MOST_SIDES] = {{0}};
    for (int s = 0; s < h->side_count; s++) {
        calls[s] = *blank;
        stores[s] = (input_store){.side = h->sides[s]};
        make_inputs(&calls[s], &stores[s]);
        calls[s].out = placed(h->sides[s], NULL, output_bytes(blank));
        contenders[s] = (contender){.side = h->sides[s], .call = &calls[s]};
    }
    time_contenders(h, contenders);
    check_contenders(h, contenders);
    report(h, name, target, contenders);
    bool right = true;
    for (int s = 0; s < h->side_count; s++) {
        right &= contenders[s].is_right;
        h->sides[s]->release(calls[s].out);
        release_inputs(&stores[s]);
    }
    return right;
}

int main(int argc, char **argv) {
    const harness h = start_harness(argc, argv, "heavy_peer");
    bool right = true;
    for (const heavy_case *c = cases; c < cases + sizeof cases / sizeof *cases; c++) {
        const extents e = h.is_gpu ? c->on_gpu : c->on_cpu;
        const bench_call blank = {
            .workload = c->workload, .is_sum = c->is_sum, .rows = e.rows, .columns = e.columns};
        char name[64];
        if (e.rows > 1) snprintf(name, sizeof name, "%s %dx%d", c->name, e.rows, e.columns);
        else snprintf(name, sizeof name, "%s %d", c->name, e.columns);
        if (is_wanted(&h, name, target)) right &= run_case(&h, &blank, name);
    }
    stop_harness(&h);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
