#include "cells.h"
#include "items.h"

void weft_gpu_for(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                  const void *arguments, const void *start WEFT_UNUSED) {
    weft_announce(launch);
    weft_run_tile(body, items, launch, arguments, launch->first_tile + weft_gpu_group(), NULL);
}
