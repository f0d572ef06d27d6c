#include <weft.h>

WEFT_FOR(crash, (i), (int *, nowhere)) { nowhere[i] = 1; }

void crash_on_gpu(void) { weft_for(weft_par, weft_range(1), crash, NULL); }
