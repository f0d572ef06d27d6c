#include "weft_services.h"

#include <stdio.h>
#include <weft.h>

static const char *start(bool *is_gpu) {
    static char text[256];
    weft_description device;
    weft_describe(weft_par, &device);
    *is_gpu = device.is_gpu;
    snprintf(text, sizeof text, "Weft %s, %s on %s, %d %s", WEFT_VERSION, device.backend_name,
             device.device_name, device.processors, device.is_gpu ? "multiprocessors" : "threads");
    return text;
}

static void stop(void) { weft_finalize(); }
static void *allocate(size_t bytes) { return weft_alloc(weft_par, "array", bytes); }
static void release(void *memory) { weft_free(memory); }
static void copy(void *to, const void *from, size_t bytes) { weft_copy(weft_par, to, from, bytes); }

const bench_side weft_side = {start, stop, allocate, release, copy, copy, run_with_weft};
