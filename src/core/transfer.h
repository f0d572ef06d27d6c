/* What copies and fills share: checking their memory, and choosing who does the work. */
#ifndef WEFT_CORE_TRANSFER_H
#define WEFT_CORE_TRANSFER_H

#include "core/site.h"

typedef struct {
    weft_policy policy; /* one whose kernels reach the memory, and is ordered after the caller's */
    weft_site site;
    bool must_wait; /* because the caller's own fence would not cover the work */
    bool spans_vendors;
} weft_mover;

weft_status weft_check_size(size_t bytes);

/* Fails if the range passes the end of one of Weft's allocations. */
weft_status weft_locate_range(const void *pointer, size_t bytes, weft_place *place);

weft_status weft_mover_between(weft_policy policy, weft_place target, weft_place source,
                               weft_mover *mover);

/* `from` may be the same as `to`. */
weft_status weft_mover_for(weft_policy policy, const void *to, const void *from, size_t bytes,
                           weft_mover *mover);

/* Copies between host addresses that do not overlap, or zeroes if `from` is NULL. */
void weft_host_copy(weft_site site, void *to, const void *from, size_t bytes);

#endif
