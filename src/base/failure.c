/* The library's half of weft/detail/failure.h. */
#include "base/error.h"
#include "base/registry.h"

#include <stdarg.h>
#include <stdio.h>
#include <weft/detail/failure.h>

void weft_refuse(const char *format, ...) {
    char text[WEFT_MESSAGE_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    weft_report(weft_fail(WEFT_BAD_ARGUMENT, "%s", text));
}

/* A kernel may still be running when its memory is freed. */
const char *weft_label_of(const void *pointer) {
    static _Thread_local char label[WEFT_SHORT_LABEL_BYTES];
    weft_allocation found;
    if (weft_registry_find(pointer, &found)) return found.label;
    return weft_registry_was_freed(pointer, label) ? label : "unlabelled";
}
