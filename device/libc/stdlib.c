/* The parts of <stdlib.h> that keep no state. */
#include <stdint.h>

void abort(void) { __builtin_trap(); }

int abs(int n) { return n < 0 ? -n : n; }
long labs(long n) { return n < 0 ? -n : n; }
long long llabs(long long n) { return labs(n); }
intmax_t imaxabs(intmax_t n) { return labs(n); }
