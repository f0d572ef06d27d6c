/* Ordinary C that knows nothing of Weft, beside code that no GPU could run. */
#include <stdint.h>
#include <stdio.h>

const double weights[4] = {1, 10, 100, 1000};
_Thread_local int reports;

double weigh(int64_t i) { return weights[i % 4]; }

void report(void) { fprintf(stderr, "%d\n", ++reports); }
