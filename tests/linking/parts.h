#ifndef WEFT_TESTS_PARTS_H
#define WEFT_TESTS_PARTS_H

#include <weft.h>

extern const double weights[4];
double weigh(int64_t i); /* in the static library */

/* Each of these launches its own file's kernel named `twin`, and the one below. */
double from_static_library(void), from_shared_library(void), from_plugin(void);

WEFT_REDUCE(in_header, (i), (weft_sum_f64, sum)) { *sum += 0.125; }

#endif
