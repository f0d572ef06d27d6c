/* What a policy comes to in this process. */
#ifndef WEFT_CORE_SITE_H
#define WEFT_CORE_SITE_H

#include "backend/gpu/gpu.h"

typedef struct {
    weft_backend backend; /* never WEFT_PAR */
    weft_queue *queue;    /* NULL on the CPU */
} weft_site;

weft_status weft_resolve(const weft_policy *policy, weft_site *site);

bool weft_site_reaches(weft_site site, weft_place place);

/* How many a launch there could have, if it is on the CPU. */
int weft_threads_at(weft_site site);

#endif
