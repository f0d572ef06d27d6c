/* Checks of the arrays that an algorithm is given. */
#ifndef WEFT_ALGORITHMS_ARRAYS_H
#define WEFT_ALGORITHMS_ARRAYS_H

#include "core/site.h"

/* Like weft_resolve, but inside a kernel everything runs on the calling thread. */
weft_status weft_site_for(weft_policy *policy, weft_site *site);

/* Fails if `count` elements there are no array, or pass the end of an allocation. */
weft_status weft_place_array(const char *role, const void *array, int64_t count, size_t size,
                             weft_place *place);

/* Also fails if the site's kernels cannot reach it. */
weft_status weft_check_array(weft_site site, const char *role, const void *array, int64_t count,
                             size_t size);

/* Reports a failed check as "cannot <verb>: ...", with the name of a kernel unless that is NULL. */
weft_status weft_refuse_to(weft_status status, const char *verb, const weft_kernel *kernel);

/* Frees a temporary array, and returns the first failure. */
weft_status weft_free_after(weft_status status, void *temporary);

#endif
