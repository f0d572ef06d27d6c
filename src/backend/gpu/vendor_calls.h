/*
 * The half of a driver table that CUDA and HIP have in common. cuda.c and hip.c each include this
 * once, after saying how their vendor spells the calls, types and constants that it uses.
 */
#include "base/error.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

/* cuda.h renames some calls to their current versions, so the names are expanded before quoting. */
#define QUOTE(symbol) #symbol
#define AS_MEMBER(name, symbol) __typeof__(symbol) *(name);
#define AS_BINDING(name, symbol) {QUOTE(symbol), &api.name},

static struct {
    CALLS(AS_MEMBER)
} api;

static const struct {
    const char *symbol;
    void *slot;
} bindings[] = {CALLS(AS_BINDING)};

static void *open_library(int flags) {
    void *library = NULL;
    for (const char *const *name = library_names; *name && !library; name++)
        library = dlopen(*name, RTLD_NOW | flags);
    return library;
}

static weft_status bind_calls(const char *what, const char *oldest_version, bool *absent) {
    void *library = open_library(RTLD_LOCAL);
    *absent = !library;
    if (!library)
        return weft_fail(WEFT_UNAVAILABLE,
                         "%s did not load (%s); install it, or use a CPU back end", what,
                         dlerror());
    for (size_t k = 0; k < sizeof bindings / sizeof *bindings; k++) {
        void *address = dlsym(library, bindings[k].symbol);
        if (!address)
            return weft_fail(WEFT_UNAVAILABLE, "%s lacks %s; update it to %s or later", what,
                             bindings[k].symbol, oldest_version);
        memcpy(bindings[k].slot, (const void *)&address, sizeof address);
    }
    return WEFT_OK;
}

static int count_loads(struct dl_phdr_info *object, size_t size WEFT_UNUSED, void *loads) {
    *(unsigned long long *)loads = object->dlpi_adds;
    return 1;
}

/* dlopen searches the disk, so it is asked again only when the process has loaded something. */
static bool is_in_use(void) {
    static _Atomic unsigned long long loads_seen;
    static _Atomic(__typeof__(api.device_count)) count_devices;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (!count_devices && loads != loads_seen) {
        void *library = open_library(RTLD_NOLOAD);
        if (library)
            count_devices = (__typeof__(api.device_count))dlsym(library, device_count_symbol);
        loads_seen = loads;
    }
    const __typeof__(api.device_count) call = count_devices;
    return call && call(&(int){0}) == 0;
}

static int wait_for_device(void) { return (int)api.wait(); }
static int module_unload(void *module) { return (int)api.module_unload(module); }

static int function_get(void *module, const char *name, void **function) {
    return (int)api.function((void *)function, module, name);
}

static int groups_per_processor(void *function, unsigned threads, size_t shared_bytes,
                                int *groups) {
    return (int)api.occupancy(groups, function, (int)threads, shared_bytes);
}

/* The limit is the whole device's, so it only ever rises. */
static int reserve_stack(void *function, size_t bytes) {
    int own = 0;
    size_t limit = 0;
    int code = (int)api.function_attribute(&own, FUNCTION_STACK_BYTES, function);
    if (!code) code = (int)api.limit(&limit, STACK_LIMIT);
    bytes += (size_t)own;
    return code || limit >= bytes ? code : (int)api.set_limit(STACK_LIMIT, bytes);
}

static int launch(void *function, unsigned groups, unsigned threads, size_t shared_bytes,
                  void *stream, void **parameters) {
    return (int)api.launch(function, groups, 1, 1, threads, 1, 1, (unsigned)shared_bytes, stream,
                           parameters, NULL);
}

static int stream_create(bool primary, void **stream) {
    return (int)api.stream_create((void *)stream, primary ? 0 : STREAM_NON_BLOCKING);
}

static int stream_destroy(void *stream) { return (int)api.stream_destroy(stream); }
static int stream_wait(void *stream) { return (int)api.stream_wait(stream); }

static int stream_poll(void *stream) {
    const int code = (int)api.stream_query(stream);
    return code == NOT_READY ? 0 : code;
}

static int stream_follow(void *stream, void *leader) {
    void *event;
    int code = (int)api.event_create((void *)&event, EVENT_WITHOUT_TIMING);
    if (code) return code;
    code = (int)api.event_record(event, leader);
    if (!code) code = (int)api.stream_await(stream, event, 0);
    api.event_destroy(event); /* the driver keeps it until the wait is over */
    return code;
}

static int pool_create(int ordinal, void **pool) {
    const pool_properties properties = {.allocType = POOL_IS_RESIDENT,
                                        .location = {.type = POOL_ON_DEVICE, .id = ordinal}};
    uint64_t keep = UINT64_MAX; /* otherwise every wait would empty the pool */
    const int code = (int)api.pool_create((void *)pool, (const void *)&properties);
    return code ? code : (int)api.pool_set(*pool, POOL_RELEASE_THRESHOLD, &keep);
}

static int pool_destroy(void *pool) { return (int)api.pool_destroy(pool); }
static int pool_trim(void *pool) { return (int)api.pool_trim(pool, 0); }

static int pool_alloc(void *pool, size_t bytes, void *stream, void **pointer) {
    return (int)api.pool_alloc((device_address *)pointer, bytes, pool, stream);
}

static int pool_free(void *pointer, void *stream) {
    return (int)api.pool_free((device_address)pointer, stream);
}

static int shared_alloc(weft_space space, size_t bytes, void **pointer) {
    return (int)(space == WEFT_PINNED
                     ? api.pinned_alloc(pointer, bytes, PINNED_FLAGS)
                     : api.managed_alloc((device_address *)pointer, bytes, MANAGED_FLAGS));
}

static int shared_free(weft_space space, void *pointer) {
    return (int)(space == WEFT_PINNED ? api.pinned_free(pointer)
                                      : api.managed_free((device_address)pointer));
}

static int free_bytes(size_t *bytes) { return (int)api.memory_info(bytes, &(size_t){0}); }

static int zero(void *pointer, size_t bytes, void *stream) {
    return (int)api.set((device_address)pointer, 0, bytes, stream);
}

/* The rest are the including file's. */
#define VENDOR_ENTRIES                                                                      \
    .load = load, .is_in_use = is_in_use, .explain = explain, .facts = facts, .fit = fit,   \
    .locate = locate, .open = open_device, .close = close_device, .enter = enter,           \
    .wait_for_device = wait_for_device, .module_load = module_load,                         \
    .module_unload = module_unload, .function_get = function_get,                           \
    .groups_per_processor = groups_per_processor, .prepare_teams = prepare_teams,           \
    .reserve_stack = reserve_stack, .launch = launch, .stream_create = stream_create,       \
    .stream_destroy = stream_destroy, .stream_context = stream_context,                     \
    .stream_wait = stream_wait, .stream_poll = stream_poll, .stream_follow = stream_follow, \
    .pool_create = pool_create, .pool_destroy = pool_destroy, .pool_trim = pool_trim,       \
    .pool_alloc = pool_alloc, .pool_free = pool_free, .shared_alloc = shared_alloc,         \
    .shared_free = shared_free, .free_bytes = free_bytes, .zero = zero, .copy = copy,       \
    .copy_between = copy_between
