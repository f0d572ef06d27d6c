/* NVIDIA's driver API, loaded at run time so that programs start on machines without it. */
#include "backend/gpu/driver.h"

#ifndef WEFT_WITH_CUDA
const weft_driver *const weft_cuda_driver = NULL;
#else

#include "base/error.h"

#include <cuda.h>
#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_DRIVER = 12040 }; /* the first to read the PTX that weftcc writes */

static const char library_name[] = "libcuda.so.1";

// clang-format off
#define CALLS(X)                                                                                  \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) X(cuDeviceGetCount)     \
    X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem)                 \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) X(cuCtxGetCurrent)                   \
    X(cuCtxSetCurrent) X(cuCtxSynchronize) X(cuModuleLoadData) X(cuModuleUnload)                  \
    X(cuModuleGetFunction) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuLaunchKernel)       \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamGetCtx) X(cuStreamSynchronize)                 \
    X(cuStreamQuery) X(cuStreamWaitEvent) X(cuEventCreate) X(cuEventRecord) X(cuEventDestroy)     \
    X(cuMemPoolCreate) X(cuMemPoolDestroy) X(cuMemPoolSetAttribute) X(cuMemPoolTrimTo)            \
    X(cuMemAllocFromPoolAsync) X(cuMemFreeAsync) X(cuMemHostAlloc) X(cuMemFreeHost)               \
    X(cuMemAllocManaged) X(cuMemFree) X(cuMemGetInfo) X(cuMemsetD8Async) X(cuMemcpyAsync)         \
    X(cuMemcpyPeerAsync) X(cuPointerGetAttributes)
// clang-format on

/* cuda.h renames some calls to their current versions, so the names are expanded before quoting. */
#define QUOTE(name) #name
#define AS_MEMBER(name) __typeof__(name) *(name);
#define AS_BINDING(name) {QUOTE(name), &api.name},

static struct {
    CALLS(AS_MEMBER)
} api;

static weft_status status_of(CUresult code) {
    switch (code) {
    case CUDA_ERROR_OUT_OF_MEMORY: return WEFT_OUT_OF_MEMORY;
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_ECC_UNCORRECTABLE: return WEFT_DEVICE_FAULT;
    default: return WEFT_DRIVER_ERROR;
    }
}

static weft_driver_error explain(int code) {
    const char *name = NULL, *text = NULL;
    api.cuGetErrorName(code, &name);
    api.cuGetErrorString(code, &text);
    return (weft_driver_error){status_of(code), name ? name : "CUDA error",
                               text ? text : "unknown to the driver"};
}

static weft_status load(int *device_count, bool *absent) {
    static const struct {
        const char *symbol;
        void *slot;
    } bindings[] = {CALLS(AS_BINDING)};
    void *library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
    *absent = !library;
    if (!library)
        return weft_fail(WEFT_UNAVAILABLE,
                         "the NVIDIA driver did not load (%s); install it, or use a CPU back end",
                         dlerror());
    for (size_t k = 0; k < sizeof bindings / sizeof *bindings; k++) {
        void *address = dlsym(library, bindings[k].symbol);
        if (!address)
            return weft_fail(WEFT_UNAVAILABLE,
                             "the NVIDIA driver lacks %s; update it to CUDA 12.4 or later",
                             bindings[k].symbol);
        memcpy(bindings[k].slot, (const void *)&address, sizeof address);
    }
    int version = 0;
    CUresult code = api.cuInit(0);
    if (!code) code = api.cuDriverGetVersion(&version);
    if (!code) code = api.cuDeviceGetCount(device_count);
    if (!code && *device_count == 0) code = CUDA_ERROR_NO_DEVICE;
    *absent = code == CUDA_ERROR_NO_DEVICE || code == CUDA_ERROR_STUB_LIBRARY;
    if (code) {
        const weft_driver_error error = explain((int)code);
        return weft_fail(WEFT_UNAVAILABLE,
                         "the NVIDIA driver did not start: %s (%d), %s; check nvidia-smi and "
                         "CUDA_VISIBLE_DEVICES",
                         error.name, code, error.text);
    }
    if (version < OLDEST_DRIVER)
        return weft_fail(WEFT_UNAVAILABLE,
                         "the NVIDIA driver is for CUDA %d.%d; update it to 12.4 or later",
                         version / 1000, version % 1000 / 10);
    return WEFT_OK;
}

static int count_loads(struct dl_phdr_info *object, size_t size WEFT_UNUSED, void *loads) {
    *(unsigned long long *)loads = object->dlpi_adds;
    return 1;
}

/* dlopen searches the disk, so it is asked again only when the process has loaded something. */
static bool is_in_use(void) {
    static _Atomic unsigned long long loads_seen;
    static _Atomic(__typeof__(cuDeviceGetCount) *) count_devices;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (!count_devices && loads != loads_seen) {
        void *library = dlopen(library_name, RTLD_NOW | RTLD_NOLOAD);
        if (library)
            count_devices = (__typeof__(cuDeviceGetCount) *)dlsym(library, "cuDeviceGetCount");
        loads_seen = loads;
    }
    __typeof__(cuDeviceGetCount) *const call = count_devices;
    return call && call(&(int){0}) == CUDA_SUCCESS;
}

static int facts(int ordinal, weft_device_facts *out) {
    CUdevice device = 0;
    int major = 0, minor = 0, pageable = 0;
    CUresult code = api.cuDeviceGet(&device, ordinal);
    if (!code) code = api.cuDeviceGetName(out->name, sizeof out->name, device);
    if (!code) code = api.cuDeviceTotalMem(&out->memory_bytes, device);
    if (!code)
        code = api.cuDeviceGetAttribute(&out->processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                                        device);
    if (!code)
        code =
            api.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    if (!code)
        code =
            api.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    if (!code)
        code =
            api.cuDeviceGetAttribute(&pageable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device);
    snprintf(out->target, sizeof out->target, "sm_%d", (major * 10 + minor) % 10000);
    out->reaches_host_memory = pageable;
    return (int)code;
}

/* Machine code runs on later minor versions of its architecture, and PTX on anything later. */
static int fit(const char *device_target, const char *code_target) {
    enum { MACHINE_CODE_BONUS = 10000 };
    const bool machine_code = !strncmp(code_target, "sm_", 3);
    if (!machine_code && strncmp(code_target, "compute_", 8) != 0) return 0;
    const int device = (int)strtol(strchr(device_target, '_') + 1, NULL, 10);
    const int code = (int)strtol(strchr(code_target, '_') + 1, NULL, 10);
    if (code > device) return 0;
    if (!machine_code) return code;
    return code / 10 == device / 10 ? code + MACHINE_CODE_BONUS : 0;
}

static weft_space locate(const void *pointer, int *ordinal) {
    unsigned type = 0, managed = 0;
    CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                    CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    /* For an address that it does not know, this succeeds and leaves the type 0. */
    if (api.cuPointerGetAttributes(3, wanted, (void *[]){&type, &managed, ordinal},
                                   (CUdeviceptr)pointer))
        return WEFT_HOST;
    if (managed) return WEFT_MANAGED;
    if (type == CU_MEMORYTYPE_DEVICE) return WEFT_DEVICE;
    return type == CU_MEMORYTYPE_HOST ? WEFT_PINNED : WEFT_HOST;
}

static int open_device(int ordinal, void **context) {
    CUdevice device;
    CUresult code = api.cuDeviceGet(&device, ordinal);
    return (int)(code ? code : api.cuDevicePrimaryCtxRetain((CUcontext *)context, device));
}

static int close_device(int ordinal) {
    CUdevice device;
    CUresult code = api.cuDeviceGet(&device, ordinal);
    return (int)(code ? code : api.cuDevicePrimaryCtxRelease(device));
}

static int enter(void *context, void **previous) {
    CUresult code = api.cuCtxGetCurrent((CUcontext *)previous);
    return (int)(code || *previous == context ? code : api.cuCtxSetCurrent(context));
}

static int wait_for_device(void) { return (int)api.cuCtxSynchronize(); }

static int module_load(const void *code, void **module) {
    return (int)api.cuModuleLoadData((CUmodule *)module, code);
}
static int module_unload(void *module) { return (int)api.cuModuleUnload(module); }

static int function_get(void *module, const char *name, void **function) {
    return (int)api.cuModuleGetFunction((CUfunction *)function, module, name);
}

static int groups_per_processor(void *function, unsigned threads, size_t shared_bytes,
                                int *groups) {
    return (int)api.cuOccupancyMaxActiveBlocksPerMultiprocessor(groups, function, (int)threads,
                                                                shared_bytes);
}

static int launch(void *function, unsigned groups, unsigned threads, size_t shared_bytes,
                  void *stream, void **parameters) {
    return (int)api.cuLaunchKernel(function, groups, 1, 1, threads, 1, 1, (unsigned)shared_bytes,
                                   stream, parameters, NULL);
}

static int stream_create(bool primary, void **stream) {
    return (int)api.cuStreamCreate((CUstream *)stream,
                                   primary ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING);
}

static int stream_destroy(void *stream) { return (int)api.cuStreamDestroy(stream); }
static int stream_context(void *stream, void **context) {
    *context = NULL;
    return stream == CU_STREAM_PER_THREAD ? 0
                                          : (int)api.cuStreamGetCtx(stream, (CUcontext *)context);
}
static int stream_wait(void *stream) { return (int)api.cuStreamSynchronize(stream); }

static int stream_poll(void *stream) {
    const CUresult code = api.cuStreamQuery(stream);
    return code == CUDA_ERROR_NOT_READY ? 0 : (int)code;
}

static int stream_follow(void *stream, void *leader) {
    CUevent event;
    CUresult code = api.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING);
    if (code) return (int)code;
    code = api.cuEventRecord(event, leader);
    if (!code) code = api.cuStreamWaitEvent(stream, event, 0);
    api.cuEventDestroy(event); /* the driver keeps it until the wait is over */
    return (int)code;
}

static int pool_create(int ordinal, void **pool) {
    const CUmemPoolProps properties = {
        .allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
        .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = ordinal}};
    cuuint64_t keep = UINT64_MAX; /* otherwise every wait would empty the pool */
    CUresult code = api.cuMemPoolCreate((CUmemoryPool *)pool, &properties);
    return (int)(code ? code
                      : api.cuMemPoolSetAttribute(*pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep));
}

static int pool_destroy(void *pool) { return (int)api.cuMemPoolDestroy(pool); }
static int pool_trim(void *pool) { return (int)api.cuMemPoolTrimTo(pool, 0); }

// NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers
static void *as_pointer(CUdeviceptr address) { return (void *)address; }

static int pool_alloc(void *pool, size_t bytes, void *stream, void **pointer) {
    CUdeviceptr address = 0;
    const CUresult code = api.cuMemAllocFromPoolAsync(&address, bytes, pool, stream);
    *pointer = as_pointer(address);
    return (int)code;
}

static int pool_free(void *pointer, void *stream) {
    return (int)api.cuMemFreeAsync((CUdeviceptr)pointer, stream);
}

static int shared_alloc(weft_space space, size_t bytes, void **pointer) {
    if (space == WEFT_PINNED)
        return (int)api.cuMemHostAlloc(pointer, bytes,
                                       CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    CUdeviceptr address = 0;
    const CUresult code = api.cuMemAllocManaged(&address, bytes, CU_MEM_ATTACH_GLOBAL);
    *pointer = as_pointer(address);
    return (int)code;
}

static int shared_free(weft_space space, void *pointer) {
    return (int)(space == WEFT_PINNED ? api.cuMemFreeHost(pointer)
                                      : api.cuMemFree((CUdeviceptr)pointer));
}

static int free_bytes(size_t *bytes) { return (int)api.cuMemGetInfo(bytes, &(size_t){0}); }

static int zero(void *pointer, size_t bytes, void *stream) {
    return (int)api.cuMemsetD8Async((CUdeviceptr)pointer, 0, bytes, stream);
}

static int copy(void *to, const void *from, size_t bytes, void *stream) {
    return (int)api.cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, stream);
}

static int copy_between(void *to, void *to_context, const void *from, void *from_context,
                        size_t bytes, void *stream) {
    return (int)api.cuMemcpyPeerAsync((CUdeviceptr)to, to_context, (CUdeviceptr)from, from_context,
                                      bytes, stream);
}

const weft_driver *const weft_cuda_driver = &(const weft_driver){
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
    .launch = launch,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_context = stream_context,
    .stream_wait = stream_wait,
    .stream_poll = stream_poll,
    .stream_follow = stream_follow,
    .pool_create = pool_create,
    .pool_destroy = pool_destroy,
    .pool_trim = pool_trim,
    .pool_alloc = pool_alloc,
    .pool_free = pool_free,
    .shared_alloc = shared_alloc,
    .shared_free = shared_free,
    .free_bytes = free_bytes,
    .zero = zero,
    .copy = copy,
    .copy_between = copy_between,
};

#endif
