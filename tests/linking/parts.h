#ifndef WEFT_TESTS_PARTS_H
#define WEFT_TESTS_PARTS_H

#include "../triple.h"

extern const double weights[4];
double weigh(int64_t i); /* in the static library */

/* Each of these launches its own file's kernel named `twin`, and the one below. */
double from_static_library(void), from_shared_library(void), from_plugin(void);

/* Each of these makes 1000 locked updates. */
typedef void counter(weft_policy queue, triple *cell);
counter count_in_static_library, count_in_shared_library, count_in_plugin;

WEFT_REDUCE(in_header, (i), (weft_sum_f64, sum)) { *sum += 0.125; }

#endif
