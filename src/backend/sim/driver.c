/* The simulator as a third vendor, under the same GPU back end as the real ones. */
#include "backend/sim/memory.h"
#include "backend/sim/stream.h"
#include "base/league.h"
#include "base/settings.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_STAGED_COPY = 64 << 10 };

typedef struct {
    int ordinal;
    weft_sim_device *device;
    _Atomic uint64_t launches;
} context;

typedef struct {
    size_t count;
    weft_sim_kernel kernels[];
} module;

static context contexts[WEFT_MOST_SIM_DEVICES];
static _Thread_local context *current;

static weft_status load(int *device_count, bool *absent) {
    *absent = !&weft_linked_image;
    if (*absent)
        return weft_fail(
            WEFT_UNAVAILABLE,
            "this Weft was built without LLVM; rebuild it with that, or use a CPU back end");
    const weft_status status = weft_sim_memory_start();
    if (!status) weft_sim_watch_host();
    *device_count = weft_setting.sim_devices;
    return status;
}

static bool is_in_use(void) { return false; }

static weft_driver_error explain(int code) {
    if (code == WEFT_SIM_FAULT)
        return (weft_driver_error){WEFT_DEVICE_FAULT, "a fault", "a check failed"};
    if (code == WEFT_SIM_NOT_FOUND)
        return (weft_driver_error){WEFT_DRIVER_ERROR, "not found", "the code lacks the kernel"};
    return (weft_driver_error){WEFT_OUT_OF_MEMORY, "no memory", "out of memory"};
}

static int facts(int ordinal WEFT_UNUSED, weft_device_facts *out) {
    *out = (weft_device_facts){.target = "sim",
                               .processors = WEFT_SIM_PROCESSORS,
                               .threads_per_processor = WEFT_SIM_MOST_RUNNING_KERNELS *
                                                        WEFT_SIM_GROUPS_PER_PROCESSOR *
                                                        WEFT_MOST_TEAM_THREADS,
                               .wave_size = weft_setting.sim_wave,
                               .shared_bytes = WEFT_SIM_SHARED_BYTES,
                               .memory_bytes = WEFT_SIM_DEVICE_BYTES};
    snprintf(out->name, sizeof out->name, "a simulated GPU with waves of %d",
             weft_setting.sim_wave);
    return 0;
}

static int fit(const char *device_target, const char *code_target) {
    return !strcmp(device_target, code_target);
}

static weft_space locate(const void *pointer, int *ordinal) {
    const weft_sim_block *block = weft_sim_block_near(pointer);
    if (!block) return WEFT_HOST;
    *ordinal = block->device;
    return block->space;
}

static int open_device(int ordinal, void **opened) {
    context *c = &contexts[ordinal];
    c->ordinal = ordinal;
    c->launches = 0;
    const int code = weft_sim_device_open(ordinal, &c->device);
    if (!code) *opened = c;
    return code;
}

static int close_device(int ordinal) {
    weft_sim_device_close(contexts[ordinal].device);
    return 0;
}

static int enter(void *entered, void **previous) {
    *previous = current;
    current = entered;
    return 0;
}

static int wait_for_device(void) { return weft_sim_device_wait(current->device); }

static int by_address(const void *left, const void *right) {
    const uintptr_t a = (uintptr_t)((const weft_sim_constant *)left)->start,
                    b = (uintptr_t)((const weft_sim_constant *)right)->start;
    return (a > b) - (a < b);
}

static int module_load(const void *code, void **loaded) {
    const weft_sim_module *source = code;
    size_t kernels = 0, constants = 0;
    while (source->functions[kernels].name) kernels++;
    while (source->constants[constants].start) constants++;
    module *m =
        malloc(sizeof *m + kernels * sizeof *m->kernels + constants * sizeof *source->constants);
    if (!m) return WEFT_HOST_OUT_OF_MEMORY;
    weft_sim_constant *sorted =
        memcpy(m->kernels + kernels, source->constants, constants * sizeof *sorted);
    qsort(sorted, constants, sizeof *sorted, by_address);
    m->count = kernels;
    for (size_t k = 0; k < kernels; k++)
        m->kernels[k] = (weft_sim_kernel){&source->functions[k], sorted, constants};
    *loaded = m;
    return 0;
}

static int module_unload(void *loaded) {
    free(loaded);
    return 0;
}

static int function_get(void *loaded, const char *name, void **function) {
    module *m = loaded;
    for (size_t k = 0; k < m->count; k++) {
        *function = &m->kernels[k];
        if (!strcmp(m->kernels[k].function->name, name)) return 0;
    }
    return WEFT_SIM_NOT_FOUND;
}

static int groups_per_processor(void *function WEFT_UNUSED, unsigned threads WEFT_UNUSED,
                                size_t shared_bytes WEFT_UNUSED, int *groups) {
    *groups = WEFT_SIM_GROUPS_PER_PROCESSOR;
    return 0;
}

static int prepare_teams(void *function WEFT_UNUSED, int shared_bytes WEFT_UNUSED,
                         int *most_threads) {
    *most_threads = WEFT_MOST_TEAM_THREADS;
    return 0;
}

static int reserve_stack(void *function WEFT_UNUSED, size_t bytes WEFT_UNUSED) { return 0; }

static int launch(void *function, unsigned groups, unsigned threads, size_t shared_bytes,
                  void *stream, void **parameters) {
    const uint64_t seed = ((uint64_t)weft_setting.sim_seed << 32) + current->launches++;
    weft_sim_grid *grid =
        weft_sim_grid_create(function, groups, threads, shared_bytes, parameters, seed);
    return grid ? weft_sim_submit(stream, (weft_sim_operation){.kind = WEFT_SIM_RUN, .grid = grid})
                : WEFT_HOST_OUT_OF_MEMORY;
}

static int stream_create(bool primary WEFT_UNUSED, void **stream) {
    return weft_sim_stream_create(current->device, (weft_sim_stream **)stream);
}

static int stream_context(void *stream, void **owner) {
    *owner = weft_sim_device_has(current->device, stream) ? current : NULL;
    return 0;
}

static int stream_destroy(void *stream) { return weft_sim_stream_destroy(stream); }
static int stream_wait(void *stream) { return weft_sim_stream_wait(stream); }
static int stream_poll(void *stream) { return weft_sim_stream_poll(stream); }

static int stream_follow(void *stream, void *leader) {
    return weft_sim_submit(stream, (weft_sim_operation){.kind = WEFT_SIM_FOLLOW, .leader = leader});
}

/* Nothing is pooled, so that each block has its own addresses. */
static int pool_create(int ordinal, void **pool) {
    *pool = &contexts[ordinal];
    return 0;
}

static int keep_nothing(void *pool WEFT_UNUSED) { return 0; }

static int shared_alloc(weft_space space, size_t bytes, void **pointer) {
    *pointer = weft_sim_allocate(current->ordinal, space, bytes);
    return *pointer ? 0 : WEFT_HOST_OUT_OF_MEMORY;
}

static int shared_free(weft_space space WEFT_UNUSED, void *pointer) {
    weft_sim_release(pointer);
    return 0;
}

static int pool_alloc(void *pool WEFT_UNUSED, size_t bytes, void *stream WEFT_UNUSED,
                      void **pointer) {
    return shared_alloc(WEFT_DEVICE, bytes, pointer);
}

static int pool_free(void *pointer, void *stream) {
    return weft_sim_submit(stream, (weft_sim_operation){.kind = WEFT_SIM_FREE, .to = pointer});
}

static int free_bytes(size_t *bytes) {
    *bytes = WEFT_SIM_DEVICE_BYTES - weft_sim_used_bytes(current->ordinal);
    return 0;
}

static int zero(void *pointer, size_t bytes, void *stream) {
    return weft_sim_submit(
        stream, (weft_sim_operation){.kind = WEFT_SIM_COPY, .to = pointer, .bytes = bytes});
}

/* Like a real driver, it is done with ordinary host memory when it returns. */
static int copy(void *to, const void *from, size_t bytes, void *stream) {
    weft_sim_operation op = {.kind = WEFT_SIM_COPY, .to = to, .from = from, .bytes = bytes};
    const bool from_host = !weft_sim_block_near(from);
    if (from_host && bytes <= LARGEST_STAGED_COPY) op.staging = malloc(bytes);
    if (op.staging) op.from = memcpy(op.staging, from, bytes);
    const bool must_wait = (from_host && !op.staging) || !weft_sim_block_near(to);
    const int code = weft_sim_submit(stream, op);
    return must_wait && !code ? weft_sim_stream_wait(stream) : code;
}

static int copy_between(void *to, void *to_context WEFT_UNUSED, const void *from,
                        void *from_context WEFT_UNUSED, size_t bytes, void *stream) {
    return copy(to, from, bytes, stream);
}

static void label(void *pointer, const char *text, size_t bytes) {
    weft_sim_block *block = weft_sim_block_near(pointer);
    snprintf(block->label, sizeof block->label, "%s", text);
    if (bytes < block->bytes) block->bytes = bytes;
}

static weft_fault_report describe_fault(void *faulted) {
    return weft_sim_device_fault(((context *)faulted)->device);
}

const weft_driver *const weft_sim_driver = &(const weft_driver){
    .backend = WEFT_SIM,
    .monitor = "weft-info",
    .load = load,
    .is_in_use = is_in_use,
    .explain = explain,
    .facts = facts,
    .fit = fit,
    .locate = locate,
    .open = open_device,
    .close = close_device,
    .enter = enter,
    .wait_for_device = wait_for_device,
    .module_load = module_load,
    .module_unload = module_unload,
    .function_get = function_get,
    .groups_per_processor = groups_per_processor,
    .prepare_teams = prepare_teams,
    .reserve_stack = reserve_stack,
    .launch = launch,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_context = stream_context,
    .stream_wait = stream_wait,
    .stream_poll = stream_poll,
    .stream_follow = stream_follow,
    .pool_create = pool_create,
    .pool_destroy = keep_nothing,
    .pool_trim = keep_nothing,
    .pool_alloc = pool_alloc,
    .pool_free = pool_free,
    .shared_alloc = shared_alloc,
    .shared_free = shared_free,
    .free_bytes = free_bytes,
    .zero = zero,
    .copy = copy,
    .copy_between = copy_between,
    .label = label,
    .describe_fault = describe_fault,
};
