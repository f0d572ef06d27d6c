#include "base/error.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char message[WEFT_MESSAGE_BYTES];
static _Atomic(weft_error_handler) current_handler;

static void write_at(size_t offset, const char *format, va_list values) {
    vsnprintf(message + offset, sizeof message - offset, format, values);
}

void weft_error_set(const char *format, ...) {
    va_list values;
    va_start(values, format);
    write_at(0, format, values);
    va_end(values);
}

void weft_error_append(const char *format, ...) {
    va_list values;
    va_start(values, format);
    write_at(strlen(message), format, values);
    va_end(values);
}

void weft_error_prepend(const char *format, ...) {
    char rest[sizeof message];
    memcpy(rest, message, sizeof rest);
    va_list values;
    va_start(values, format);
    write_at(0, format, values);
    va_end(values);
    weft_error_append("%s", rest);
}

const char *weft_error_text(void) { return message; }

weft_error_handler weft_on_error(weft_error_handler handler) {
    return atomic_exchange(&current_handler, handler);
}

static _Noreturn void end_program(const char *text) {
    /* exit may run only once, but several threads can fail together, and so can an exit handler. */
    static atomic_flag exiting = ATOMIC_FLAG_INIT;
    fflush(stdout);
    fprintf(stderr, "weft: %s\n", text);
    if (!atomic_flag_test_and_set(&exiting)) exit(EXIT_FAILURE);
    fflush(NULL);
    _Exit(EXIT_FAILURE);
}

void weft_error_raise(weft_status status) {
    char text[sizeof message]; /* a handler's own calls may overwrite the original */
    memcpy(text, message, sizeof text);
    weft_error_handler handler = atomic_load(&current_handler);
    if (!handler) end_program(text);
    handler(status, text);
}
