/* Sharing out the processors that weftrun itself may use. */
#ifndef WEFTRUN_BINDING_H
#define WEFTRUN_BINDING_H

#include "weftrun/options.h"

typedef struct {
    int n_pes;
    int processors; /* hardware threads, in all */
} placement;

placement place_pes(const options *chosen);

/* In the PE's own process. PEs that outnumber the processors are left to the kernel. */
void bind_pe(int pe);

#endif
