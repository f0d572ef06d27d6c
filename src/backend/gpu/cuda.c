/* NVIDIA's driver API, loaded at run time so that programs start on machines without it. */
#include "backend/gpu/driver.h"

#ifndef WEFT_WITH_CUDA
const weft_driver *const weft_cuda_driver = NULL;
#else

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_DRIVER = 12040 }; /* the first to read the PTX that weftcc writes */

static const char *const library_names[] = {"libcuda.so.1", NULL};
static const char device_count_symbol[] = "cuDeviceGetCount";

// clang-format off
#define CALLS(X)                                                                                   \
    X(init, cuInit) X(version, cuDriverGetVersion) X(error_name, cuGetErrorName)                   \
    X(error_text, cuGetErrorString) X(device_count, cuDeviceGetCount) X(device, cuDeviceGet)       \
    X(device_name, cuDeviceGetName) X(attribute, cuDeviceGetAttribute)                             \
    X(total_bytes, cuDeviceTotalMem) X(retain, cuDevicePrimaryCtxRetain)                           \
    X(release, cuDevicePrimaryCtxRelease) X(current, cuCtxGetCurrent)                              \
    X(make_current, cuCtxSetCurrent) X(wait, cuCtxSynchronize) X(limit, cuCtxGetLimit)             \
    X(set_limit, cuCtxSetLimit) X(module_load, cuModuleLoadDataEx)                                 \
    X(module_unload, cuModuleUnload) X(function, cuModuleGetFunction)                              \
    X(function_attribute, cuFuncGetAttribute) X(set_function_attribute, cuFuncSetAttribute)        \
    X(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor) X(launch, cuLaunchKernel)            \
    X(stream_create, cuStreamCreate) X(stream_destroy, cuStreamDestroy)                            \
    X(stream_context, cuStreamGetCtx) X(stream_wait, cuStreamSynchronize)                          \
    X(stream_query, cuStreamQuery) X(stream_await, cuStreamWaitEvent)                              \
    X(event_create, cuEventCreate) X(event_record, cuEventRecord) X(event_destroy, cuEventDestroy) \
    X(pool_create, cuMemPoolCreate) X(pool_destroy, cuMemPoolDestroy)                              \
    X(pool_set, cuMemPoolSetAttribute) X(pool_trim, cuMemPoolTrimTo)                               \
    X(pool_alloc, cuMemAllocFromPoolAsync) X(pool_free, cuMemFreeAsync)                            \
    X(pinned_alloc, cuMemHostAlloc) X(pinned_free, cuMemFreeHost)                                  \
    X(managed_alloc, cuMemAllocManaged) X(managed_free, cuMemFree) X(memory_info, cuMemGetInfo)    \
    X(set, cuMemsetD8Async) X(copy, cuMemcpyAsync) X(copy_peer, cuMemcpyPeerAsync)                 \
    X(pointer_attributes, cuPointerGetAttributes)
// clang-format on

typedef CUdeviceptr device_address;
typedef CUmemPoolProps pool_properties;

#define NOT_READY CUDA_ERROR_NOT_READY
#define STREAM_NON_BLOCKING CU_STREAM_NON_BLOCKING
#define EVENT_WITHOUT_TIMING CU_EVENT_DISABLE_TIMING
#define POOL_IS_RESIDENT CU_MEM_ALLOCATION_TYPE_PINNED
#define POOL_ON_DEVICE CU_MEM_LOCATION_TYPE_DEVICE
#define POOL_RELEASE_THRESHOLD CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
#define PINNED_FLAGS (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)
#define MANAGED_FLAGS CU_MEM_ATTACH_GLOBAL
#define STACK_LIMIT CU_LIMIT_STACK_SIZE
#define FUNCTION_STACK_BYTES CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES

#include "backend/gpu/vendor_calls.h"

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
    api.error_name(code, &name);
    api.error_text(code, &text);
    return (weft_driver_error){status_of(code), name ? name : "CUDA error",
                               text ? text : "unknown to the driver"};
}

static weft_status load(int *device_count, bool *absent) {
    const weft_status status = bind_calls("the NVIDIA driver", "CUDA 12.4", absent);
    if (status) return status;
    int version = 0;
    CUresult code = api.init(0);
    if (!code) code = api.version(&version);
    if (!code) code = api.device_count(device_count);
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

static int facts(int ordinal, weft_device_facts *out) {
    CUdevice device = 0;
    int major = 0, minor = 0, pageable = 0;
    const struct {
        int *value;
        CUdevice_attribute name;
    } wanted[] = {{&out->processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
                  {&out->threads_per_processor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
                  {&out->wave_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
                  {&out->shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
                  {&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
                  {&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
                  {&pageable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS}};
    CUresult code = api.device(&device, ordinal);
    if (!code) code = api.device_name(out->name, sizeof out->name, device);
    if (!code) code = api.total_bytes(&out->memory_bytes, device);
    for (size_t k = 0; k < sizeof wanted / sizeof *wanted && !code; k++)
        code = api.attribute(wanted[k].value, wanted[k].name, device);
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
    if (api.pointer_attributes(3, wanted, (void *[]){&type, &managed, ordinal},
                               (CUdeviceptr)pointer))
        return WEFT_HOST;
    if (managed) return WEFT_MANAGED;
    if (type == CU_MEMORYTYPE_DEVICE) return WEFT_DEVICE;
    return type == CU_MEMORYTYPE_HOST ? WEFT_PINNED : WEFT_HOST;
}

static int open_device(int ordinal, void **context) {
    CUdevice device;
    CUresult code = api.device(&device, ordinal);
    return (int)(code ? code : api.retain((CUcontext *)context, device));
}

static int close_device(int ordinal) {
    CUdevice device;
    CUresult code = api.device(&device, ordinal);
    return (int)(code ? code : api.release(device));
}

static int enter(void *context, void **previous) {
    CUresult code = api.current((CUcontext *)previous);
    return (int)(code || *previous == context ? code : api.make_current(context));
}

/* Line tables cost nothing where the code has none. */
static int module_load(const void *code, void **module) {
    return (int)api.module_load((CUmodule *)module, code, 1,
                                &(CUjit_option){CU_JIT_GENERATE_LINE_INFO},
                                &(void *){(void *)1}); // NOLINT(performance-no-int-to-ptr)
}

static int prepare_teams(void *function, int shared_bytes, int *most_threads) {
    const CUresult code =
        api.function_attribute(most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    return (int)(code ? code
                      : api.set_function_attribute(function,
                                                   CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                   shared_bytes));
}

static int stream_context(void *stream, void **context) {
    *context = NULL;
    return stream == CU_STREAM_PER_THREAD ? 0
                                          : (int)api.stream_context(stream, (CUcontext *)context);
}

static int copy(void *to, const void *from, size_t bytes, void *stream) {
    return (int)api.copy((CUdeviceptr)to, (CUdeviceptr)from, bytes, stream);
}

static int copy_between(void *to, void *to_context, const void *from, void *from_context,
                        size_t bytes, void *stream) {
    return (int)api.copy_peer((CUdeviceptr)to, to_context, (CUdeviceptr)from, from_context, bytes,
                              stream);
}

const weft_driver *const weft_cuda_driver = &(const weft_driver){
    .backend = WEFT_CUDA,
    .monitor = "nvidia-smi",
    .checker = "compute-sanitizer",
    VENDOR_ENTRIES,
};

#endif
