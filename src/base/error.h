/*
 * Inner layers record an error with weft_fail and return its status. Each public function passes
 * its outcome through weft_report, so a handler never runs while Weft holds a lock.
 */
#ifndef WEFT_BASE_ERROR_H
#define WEFT_BASE_ERROR_H

#include <weft/error.h>

enum { WEFT_MESSAGE_BYTES = 2048 };

/* Starts this thread's message. */
__attribute__((cold, format(printf, 1, 2))) void weft_error_set(const char *format, ...);
__attribute__((cold, format(printf, 1, 2))) void weft_error_append(const char *format, ...);
__attribute__((cold, format(printf, 1, 2))) void weft_error_prepend(const char *format, ...);
const char *weft_error_text(void);

#define weft_fail(status, ...) (weft_error_set(__VA_ARGS__), (status))

__attribute__((cold)) void weft_error_raise(weft_status status);

static inline weft_status weft_report(weft_status status) {
    if (status) weft_error_raise(status);
    return status;
}

#endif
