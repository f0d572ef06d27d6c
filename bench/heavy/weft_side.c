/* The heavy kernels as a user of Weft would write them, with no hints. */
#include "../weft_services.h"
#include "call.h"

#include <weft.h>

WEFT_FOR(lookup, (i), (reactor, core), (cross_sections *, out)) { out[i] = macroscopic(core, i); }

WEFT_REDUCE(lookup_sum, (i), (weft_sum_f64, sum), (reactor, core)) {
    *sum += macroscopic(core, i).of[0];
}

WEFT_FOR(thin_film, (i, j), (coating, stack), (int, columns), (reflection *, out)) {
    out[i * columns + j] = reflect(stack, i, j);
}

WEFT_REDUCE(thin_film_sum, (i, j), (weft_sum_f64, sum), (coating, stack)) {
    *sum += reflect(stack, i, j).reflectance_s;
}

WEFT_FOR(diffraction, (i, j), (phased_array, array), (int, columns), (complex_f32 *, out)) {
    out[i * columns + j] = field_at(array, i, j);
}

WEFT_FOR(gravity, (i), (cluster, stars), (attraction *, out)) { out[i] = attraction_on(stars, i); }

WEFT_FOR(lennard_jones, (i), (liquid, atoms), (atom_forces *, out)) {
    out[i] = forces_on(atoms, i);
}

void run_with_weft(bench_call *c) {
    const weft_range1 line = weft_range(c->columns);
    const weft_range2 plane = weft_range(c->rows, c->columns);
    if (c->is_sum) {
        if (c->workload == LOOKUP) weft_reduce(weft_par, line, lookup_sum, &c->sum, c->core);
        else weft_reduce(weft_par, plane, thin_film_sum, &c->sum, c->stack);
        return;
    }
    switch (c->workload) {
    case LOOKUP: weft_for(weft_par, line, lookup, c->core, c->out); break;
    case THIN_FILM: weft_for(weft_par, plane, thin_film, c->stack, c->columns, c->out); break;
    case DIFFRACTION: weft_for(weft_par, plane, diffraction, c->array, c->columns, c->out); break;
    case GRAVITY: weft_for(weft_par, line, gravity, c->stars, c->out); break;
    case LENNARD_JONES: weft_for(weft_par, line, lennard_jones, c->atoms, c->out); break;
    }
    weft_fence(weft_par);
}
