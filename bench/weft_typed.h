/* The cases that come in several types. Included once for each SUFFIX. */
#define TYPED(name) WEFT_CAT(name, SUFFIX)
#define T weft_value(TYPED(weft_sum_))

WEFT_FOR(TYPED(triad_), (i), (const T *, x), (const T *, y), (T *, out)) {
    out[i] = x[i] + 3 * y[i];
}

WEFT_REDUCE(TYPED(sum_), (i), (TYPED(weft_sum_), sum), (const T *, x)) { *sum += x[i]; }

WEFT_REDUCE(TYPED(minloc_), (i), (TYPED(weft_minloc_), least), (const T *, x)) {
    if (x[i] < least->value) {
        least->value = x[i];
        least->index = i;
    }
}

WEFT_SCAN(TYPED(exclusive_), (i), (TYPED(weft_sum_), sum, final), (const T *, x), (T *, out)) {
    const T value = x[i];
    if (final) out[i] = *sum;
    *sum += value;
}

WEFT_SCAN(TYPED(inclusive_), (i), (TYPED(weft_sum_), sum, final), (const T *, x), (T *, out)) {
    *sum += x[i];
    if (final) out[i] = *sum;
}

static void TYPED(run_)(bench_call *c) {
    const weft_range1 range = weft_range(c->n);
    T sum;
    TYPED(weft_loc_) least;
    switch (c->operation) {
    case SUM:
        weft_reduce(weft_par, range, TYPED(sum_), &sum, c->x);
        c->result[0] = (double)sum;
        return;
    case MINLOC:
        weft_reduce(weft_par, range, TYPED(minloc_), &least, c->x);
        c->result[0] = (double)least.value;
        c->result[1] = (double)least.index;
        return;
    case TRIAD: weft_for(weft_par, range, TYPED(triad_), c->x, c->y, c->out); break;
    case EXCLUSIVE: weft_scan(weft_par, range, TYPED(exclusive_), NULL, c->x, c->out); break;
    case INCLUSIVE: weft_scan(weft_par, range, TYPED(inclusive_), NULL, c->x, c->out); break;
    default: abort();
    }
    weft_fence(weft_par);
}

#undef T
#undef TYPED
#undef SUFFIX
