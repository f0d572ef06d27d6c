/* What a PE says when a call is wrong, or when it is stuck. */
#include "base/error.h"
#include "shmem/state.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FIRST_REPORT_SECONDS = 2 };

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
    fflush(NULL);
    _exit(EXIT_FAILURE);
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

bool weft_shmem_rest(weft_shmem_wait *wait) {
    const int64_t waited = weft_patience_rest(&wait->patience);
    if (!waited) return false;
    /* The caller of shmem_global_exit has no keeper, and its exit handlers may wait for others. */
    if (weft_node.job->is_ending && weft_job_quitter(weft_node.job) == weft_node.pe) {
        fflush(NULL);
        _exit(weft_job_exit_status(weft_node.job));
    }
    const int64_t due = wait->seconds ? 4 * wait->seconds : FIRST_REPORT_SECONDS;
    if (!weft_shmem_setting.is_debugging || waited / 1000000000 < due) return false;
    wait->seconds = due;
    return true;
}
