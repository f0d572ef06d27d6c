/* AMD's HIP runtime, loaded at run time. It has not run on AMD hardware. */
#include "backend/gpu/driver.h"
#include "backend/gpu/hip_api.h"

#include <stdio.h>

static const char *const library_names[] = {"libamdhip64.so.7", "libamdhip64.so.6", NULL};
static const char device_count_symbol[] = "hipGetDeviceCount";

// clang-format off
#define CALLS(X)                                                                                   \
    X(init, hipInit) X(error_name, hipGetErrorName) X(error_text, hipGetErrorString)               \
    X(clear_error, hipGetLastError) X(device_count, hipGetDeviceCount) X(current, hipGetDevice)    \
    X(make_current, hipSetDevice) X(device_name, hipDeviceGetName)                                 \
    X(total_bytes, hipDeviceTotalMem) X(attribute, hipDeviceGetAttribute)                          \
    X(properties, hipGetDevicePropertiesR0600) X(wait, hipDeviceSynchronize)                       \
    X(limit, hipDeviceGetLimit) X(set_limit, hipDeviceSetLimit) X(module_load, hipModuleLoadData)  \
    X(module_unload, hipModuleUnload) X(function, hipModuleGetFunction)                            \
    X(function_attribute, hipFuncGetAttribute)                                                     \
    X(occupancy, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)                               \
    X(launch, hipModuleLaunchKernel) X(stream_create, hipStreamCreateWithFlags)                    \
    X(stream_destroy, hipStreamDestroy) X(stream_device, hipStreamGetDevice)                       \
    X(stream_wait, hipStreamSynchronize) X(stream_query, hipStreamQuery)                           \
    X(stream_await, hipStreamWaitEvent) X(event_create, hipEventCreateWithFlags)                   \
    X(event_record, hipEventRecord) X(event_destroy, hipEventDestroy)                              \
    X(pool_create, hipMemPoolCreate) X(pool_destroy, hipMemPoolDestroy)                            \
    X(pool_set, hipMemPoolSetAttribute) X(pool_trim, hipMemPoolTrimTo)                             \
    X(pool_alloc, hipMallocFromPoolAsync) X(pool_free, hipFreeAsync)                               \
    X(pinned_alloc, hipHostMalloc) X(pinned_free, hipHostFree) X(managed_alloc, hipMallocManaged)  \
    X(managed_free, hipFree) X(memory_info, hipMemGetInfo) X(set, hipMemsetD8Async)                \
    X(copy, hipMemcpyAsync) X(copy_peer, hipMemcpyPeerAsync)                                       \
    X(pointer_attributes, hipPointerGetAttributes)
// clang-format on

typedef void *device_address;
typedef weft_hip_pool_properties pool_properties;

#define NOT_READY WEFT_HIP_NOT_READY
#define STREAM_NON_BLOCKING WEFT_HIP_STREAM_NON_BLOCKING
#define EVENT_WITHOUT_TIMING WEFT_HIP_EVENT_WITHOUT_TIMING
#define POOL_IS_RESIDENT WEFT_HIP_POOL_IS_RESIDENT
#define POOL_ON_DEVICE WEFT_HIP_POOL_ON_DEVICE
#define POOL_RELEASE_THRESHOLD WEFT_HIP_POOL_RELEASE_THRESHOLD
/* Unless it is coherent, the host sees a kernel's writes only when the kernel ends. */
#define PINNED_FLAGS (WEFT_HIP_PINNED_PORTABLE | WEFT_HIP_PINNED_MAPPED | WEFT_HIP_PINNED_COHERENT)
#define MANAGED_FLAGS WEFT_HIP_ATTACH_GLOBAL
#define STACK_LIMIT WEFT_HIP_STACK_LIMIT
#define FUNCTION_STACK_BYTES WEFT_HIP_FUNCTION_STACK_BYTES

#include "backend/gpu/vendor_calls.h"

static weft_status status_of(int code) {
    switch (code) {
    case WEFT_HIP_OUT_OF_MEMORY: return WEFT_OUT_OF_MEMORY;
    case WEFT_HIP_ECC_ERROR:
    case WEFT_HIP_ILLEGAL_ADDRESS:
    case WEFT_HIP_LAUNCH_TIMEOUT:
    case WEFT_HIP_ASSERT:
    case WEFT_HIP_LAUNCH_FAILURE: return WEFT_DEVICE_FAULT;
    default: return WEFT_DRIVER_ERROR;
    }
}

static weft_driver_error explain(int code) {
    return (weft_driver_error){status_of(code), api.error_name((unsigned)code),
                               api.error_text((unsigned)code)};
}

static weft_status load(int *device_count, bool *absent) {
    const weft_status status = bind_calls("AMD's HIP runtime", "ROCm 6", absent);
    if (status) return status;
    int code = (int)api.device_count(device_count);
    if (!code) code = *device_count ? (int)api.init(0) : WEFT_HIP_NO_DEVICE;
    *absent = code == WEFT_HIP_NO_DEVICE || code == WEFT_HIP_INVALID_DEVICE;
    if (!code) return WEFT_OK;
    return weft_fail(WEFT_UNAVAILABLE,
                     "AMD's HIP runtime %s: %s (%d); check rocminfo and HIP_VISIBLE_DEVICES",
                     *absent ? "found no GPU" : "did not start", explain(code).name, code);
}

static int facts(int ordinal, weft_device_facts *out) {
    weft_hip_properties properties = {.gcnArchName = ""};
    int pageable = 0;
    unsigned code = api.device_name(out->name, sizeof out->name, ordinal);
    if (!code) code = api.total_bytes(&out->memory_bytes, ordinal);
    if (!code) code = api.attribute(&out->processors, WEFT_HIP_ATTRIBUTE_PROCESSORS, ordinal);
    if (!code)
        code = api.attribute(&out->threads_per_processor, WEFT_HIP_ATTRIBUTE_THREADS, ordinal);
    if (!code) code = api.attribute(&out->wave_size, WEFT_HIP_ATTRIBUTE_WAVE_SIZE, ordinal);
    if (!code) code = api.attribute(&out->shared_bytes, WEFT_HIP_ATTRIBUTE_SHARED_BYTES, ordinal);
    if (!code) code = api.attribute(&pageable, WEFT_HIP_ATTRIBUTE_PAGEABLE_ACCESS, ordinal);
    if (!code) code = api.properties((void *)&properties, ordinal);
    /* Features follow the model, as in gfx942:sramecc+:xnack-. weftcc's code suits any. */
    snprintf(out->target, sizeof out->target, "%.*s",
             (int)(strcspn(properties.gcnArchName, ":") % sizeof out->target),
             properties.gcnArchName);
    out->reaches_host_memory = pageable;
    return (int)code;
}

static int fit(const char *device_target, const char *code_target) {
    return !strcmp(device_target, code_target);
}

static weft_space locate(const void *pointer, int *ordinal) {
    weft_hip_pointer_facts found = {.type = 0};
    if (api.pointer_attributes((void *)&found, pointer)) {
        api.clear_error(); /* or the program's own HIP calls would find it */
        return WEFT_HOST;
    }
    *ordinal = found.device;
    if (found.isManaged || found.type == WEFT_HIP_MEMORY_MANAGED) return WEFT_MANAGED;
    if (found.type == WEFT_HIP_MEMORY_DEVICE) return WEFT_DEVICE;
    return found.type == WEFT_HIP_MEMORY_PINNED ? WEFT_PINNED : WEFT_HOST;
}

/* HIP has one context for each device, so the device's number stands for it. */
// NOLINTNEXTLINE(performance-no-int-to-ptr)
static void *context_of(int ordinal) { return (void *)((intptr_t)ordinal + 1); }
static int ordinal_of(const void *context) { return (int)((intptr_t)context - 1); }

static int open_device(int ordinal, void **context) {
    *context = context_of(ordinal);
    return 0;
}

static int close_device(int ordinal WEFT_UNUSED) { return 0; }

static int enter(void *context, void **previous) {
    int current = 0;
    const unsigned code = api.current(&current);
    *previous = context_of(current);
    return (int)(code || *previous == context ? code : api.make_current(ordinal_of(context)));
}

static int module_load(const void *code, void **module) {
    return (int)api.module_load((void *)module, code);
}

static int prepare_teams(void *function, int shared_bytes WEFT_UNUSED, int *most_threads) {
    return (int)api.function_attribute(most_threads, WEFT_HIP_FUNCTION_MOST_THREADS, function);
}

static int stream_context(void *stream, void **context) {
    int ordinal = -1;
    const unsigned code =
        (uintptr_t)stream == WEFT_HIP_STREAM_PER_THREAD ? 0 : api.stream_device(stream, &ordinal);
    *context = context_of(ordinal);
    return (int)code;
}

static int copy(void *to, const void *from, size_t bytes, void *stream) {
    return (int)api.copy(to, from, bytes, WEFT_HIP_COPY_BY_ADDRESS, stream);
}

static int copy_between(void *to, void *to_context, const void *from, void *from_context,
                        size_t bytes, void *stream) {
    return (int)api.copy_peer(to, ordinal_of(to_context), from, ordinal_of(from_context), bytes,
                              stream);
}

const weft_driver *const weft_hip_driver = &(const weft_driver){
    .backend = WEFT_HIP,
    .monitor = "rocminfo",
    .checker = "rocgdb",
    VENDOR_ENTRIES,
};
