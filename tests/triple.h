/* A value that no hardware can update in one step. */
#ifndef WEFT_TESTS_TRIPLE_H
#define WEFT_TESTS_TRIPLE_H

#include <weft.h>

typedef struct {
    double a, b, c;
} triple;

static inline void count_in_triple(void *value, const void *unused WEFT_UNUSED) {
    triple *t = value;
    *t = (triple){t->c + 1, t->a + 1, t->b + 1};
}

WEFT_FOR(count_every_third, (i), (triple *, cells), (int64_t, cell_count)) {
    if (i % 3 == 0) weft_atomic_update(&cells[i / 3 % cell_count], count_in_triple, NULL);
}

#endif
