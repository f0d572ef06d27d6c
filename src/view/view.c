/* The life of a view's memory. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "core/site.h"

#include <weft/detail/any_view.h>

static weft_any_view allocate(weft_policy policy, weft_space space, const char *label,
                              weft_any_view view, const weft_span *extents, weft_status *status) {
    const int64_t bytes = weft_any_view_shape(&view, extents);
    view.data = bytes < 0 ? NULL : weft_alloc_in(policy, space, label, (size_t)bytes);
    view.owns = true;
    *status = view.data ? WEFT_OK : bytes < 0 ? WEFT_BAD_ARGUMENT : WEFT_OUT_OF_MEMORY;
    return view.data ? view : weft_any_view_emptied(view);
}

weft_any_view weft_any_view_new(weft_policy policy, weft_space space, const char *label,
                                weft_any_view view, const weft_span *extents) {
    return allocate(policy, space, label, view, extents, &(weft_status){WEFT_OK});
}

weft_status weft_any_view_free(weft_any_view view) {
    return view.owns ? weft_free(view.data) : WEFT_OK;
}

weft_any_view weft_any_view_mirror(weft_any_view view) {
    view.owns = false;
    if (!view.data || weft_gpu_locate(view.data).space != WEFT_DEVICE) return view;
    weft_span extents[WEFT_MAX_VIEW_RANK];
    for (int d = 0; d < view.rank; d++)
        extents[d] =
            (weft_span){view.lower[d], view.lower[d] + view.extent[d], 1, WEFT_PART_OF_DIMENSION};
    return weft_any_view_new(weft_openmp, WEFT_HOST, weft_label_of(view.data), view, extents);
}

/* The part of `view` whose indices `other` has too. */
static weft_any_view common_part(weft_any_view view, const weft_any_view *other) {
    weft_span selectors[WEFT_MAX_VIEW_RANK];
    for (int d = 0; d < view.rank; d++)
        selectors[d] = (weft_span){
            weft_max(view.lower[d], other->lower[d]),
            weft_min(view.lower[d] + view.extent[d], other->lower[d] + other->extent[d]), 1,
            WEFT_PART_OF_DIMENSION};
    return weft_any_view_slice(weft_any_view_blank(view.size, view.rank, weft_strided), view,
                               selectors);
}

/* A policy whose allocations go where the old block is. */
static weft_policy home_of(weft_place place, weft_policy policy, weft_site site) {
    if (place.space == WEFT_HOST) return policy;
    if (place.space == WEFT_DEVICE) return weft_gpu_policy_of(weft_gpu_holder_of(place));
    return site.backend == place.backend ? policy
                                         : (weft_policy){.backend = (uint8_t)place.backend};
}

weft_status weft_any_view_resize(weft_policy policy, weft_any_view *view,
                                 const weft_span *extents) {
    const weft_place place = weft_gpu_locate(view->data);
    weft_site site;
    weft_status status = weft_resolve(&policy, &site);
    if (!status && (!view->owns || !place.label))
        status = weft_fail(WEFT_BAD_ARGUMENT,
                           "cannot resize a view of \"%s\" that does not own it; resize the view "
                           "that weft_view_new gave",
                           weft_label_of(view->data));
    if (status) return weft_report(status);
    const weft_any_view resized =
        allocate(home_of(place, policy, site), place.space, place.label, *view, extents, &status);
    if (!status)
        status =
            weft_any_view_copy(policy, common_part(resized, view), common_part(*view, &resized));
    if (status) {
        weft_any_view_free(resized);
        return status;
    }
    const weft_any_view old = *view;
    *view = resized;
    return weft_any_view_free(old);
}
