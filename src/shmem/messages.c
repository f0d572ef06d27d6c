/* What a PE says when a call is wrong. */
#include "base/error.h"
#include "shmem/state.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void print(const char *call, const char *format, va_list values) {
    char text[WEFT_MESSAGE_BYTES], who[32] = "";
    vsnprintf(text, sizeof text, format, values);
    if (weft_node.job) snprintf(who, sizeof who, "PE %d: ", weft_node.pe);
    fflush(stdout);
    fprintf(stderr, "weft: %s%s: %s\n", who, call, text);
}

void weft_shmem_say(const char *call, const char *format, ...) {
    va_list values;
    va_start(values, format);
    print(call, format, values);
    va_end(values);
}

/* Skips the exit handlers, which may well call shmem_finalize. */
void weft_shmem_die(const char *call, const char *format, ...) {
    va_list values;
    va_start(values, format);
    print(call, format, values);
    va_end(values);
    weft_leave(EXIT_FAILURE);
}

void weft_shmem_refuse_early(const char *call) {
    if (weft_node.is_forked) weft_shmem_die(call, "called in a forked child, which is not a PE");
    weft_shmem_die(call, weft_node.board ? "called after the last shmem_finalize"
                                         : "called before shmem_init");
}

void weft_shmem_refuse_pe(const char *call, shmem_ctx_t ctx, int pe) {
    weft_shmem_require_init(call);
    if (ctx == SHMEM_CTX_DEFAULT)
        weft_shmem_die(call, "there is no PE %d; the job has PEs 0 to %d", pe,
                       weft_node_map.n_pes - 1);
    if (!ctx) weft_shmem_die(call, "the context is SHMEM_CTX_INVALID");
    if (!ctx->size) weft_shmem_die(call, "the context has been destroyed");
    weft_shmem_die(call, "there is no PE %d; the context's team has PEs 0 to %d", pe,
                   ctx->size - 1);
}

void *weft_shmem_record(const char *call, size_t count, size_t size) {
    void *record = calloc(count, size);
    if (!record) weft_shmem_die(call, "the host is out of memory");
    return record;
}
