/*
 * The parts of ROCm 6's and 7's HIP that Weft calls, so that it builds without them. The functions
 * have HIP's own types, so a compiler that also sees HIP's header checks them: see tests/hip_api.c.
 */
#ifndef WEFT_BACKEND_GPU_HIP_API_H
#define WEFT_BACKEND_GPU_HIP_API_H

#include <stddef.h>

enum {
    WEFT_HIP_OUT_OF_MEMORY = 2,
    WEFT_HIP_NO_DEVICE = 100,
    WEFT_HIP_INVALID_DEVICE = 101,
    WEFT_HIP_ECC_ERROR = 214,
    WEFT_HIP_NOT_READY = 600,
    WEFT_HIP_ILLEGAL_ADDRESS = 700,
    WEFT_HIP_LAUNCH_TIMEOUT = 702,
    WEFT_HIP_ASSERT = 710,
    WEFT_HIP_LAUNCH_FAILURE = 719,

    WEFT_HIP_ATTRIBUTE_THREADS = 57,
    WEFT_HIP_ATTRIBUTE_PROCESSORS = 63,
    WEFT_HIP_ATTRIBUTE_PAGEABLE_ACCESS = 65,
    WEFT_HIP_ATTRIBUTE_SHARED_BYTES = 74,
    WEFT_HIP_ATTRIBUTE_WAVE_SIZE = 87,
    WEFT_HIP_FUNCTION_MOST_THREADS = 0,
    WEFT_HIP_FUNCTION_STACK_BYTES = 3,
    WEFT_HIP_STACK_LIMIT = 0,
    WEFT_HIP_MEMORY_PINNED = 1,
    WEFT_HIP_MEMORY_DEVICE = 2,
    WEFT_HIP_MEMORY_MANAGED = 3,
    WEFT_HIP_COPY_BY_ADDRESS = 4,
    WEFT_HIP_STREAM_NON_BLOCKING = 1,
    WEFT_HIP_STREAM_PER_THREAD = 2,
    WEFT_HIP_EVENT_WITHOUT_TIMING = 2,
    WEFT_HIP_POOL_IS_RESIDENT = 1,
    WEFT_HIP_POOL_ON_DEVICE = 1,
    WEFT_HIP_POOL_RELEASE_THRESHOLD = 4,
    WEFT_HIP_PINNED_PORTABLE = 1,
    WEFT_HIP_PINNED_MAPPED = 2,
    WEFT_HIP_PINNED_COHERENT = 0x40000000,
    WEFT_HIP_ATTACH_GLOBAL = 1,
};

typedef struct {
    _Alignas(8) char before[1160];
    char gcnArchName[256];
    char after[56];
} weft_hip_properties;

typedef struct {
    unsigned type;
    int device;
    void *devicePointer, *hostPointer;
    int isManaged;
    unsigned allocationFlags;
} weft_hip_pointer_facts;

typedef struct {
    unsigned allocType, handleTypes;
    struct {
        unsigned type;
        int id;
    } location;
    _Alignas(8) char zeros[72];
} weft_hip_pool_properties;

struct ihipEvent_t;
struct ihipMemPoolHandle_t;
struct ihipModule_t;
struct ihipModuleSymbol_t;
struct ihipStream_t;
struct hipDeviceProp_tR0600;
struct hipMemPoolProps;
struct hipPointerAttribute_t;

// NOLINTBEGIN(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)
/* An enum with no negative member is compatible with unsigned. */
unsigned hipInit(unsigned);
const char *hipGetErrorName(unsigned);
const char *hipGetErrorString(unsigned);
unsigned hipGetLastError(void);
unsigned hipGetDeviceCount(int *);
unsigned hipGetDevice(int *);
unsigned hipSetDevice(int);
unsigned hipDeviceGetName(char *, int, int);
unsigned hipDeviceTotalMem(size_t *, int);
unsigned hipDeviceGetAttribute(int *, unsigned, int);
unsigned hipGetDevicePropertiesR0600(struct hipDeviceProp_tR0600 *, int);
unsigned hipDeviceSynchronize(void);
unsigned hipDeviceGetLimit(size_t *, unsigned);
unsigned hipDeviceSetLimit(unsigned, size_t);

unsigned hipModuleLoadData(struct ihipModule_t **, const void *);
unsigned hipModuleUnload(struct ihipModule_t *);
unsigned hipModuleGetFunction(struct ihipModuleSymbol_t **, struct ihipModule_t *, const char *);
unsigned hipFuncGetAttribute(int *, unsigned, struct ihipModuleSymbol_t *);
unsigned hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *, struct ihipModuleSymbol_t *, int,
                                                            size_t);
unsigned hipModuleLaunchKernel(struct ihipModuleSymbol_t *, unsigned, unsigned, unsigned, unsigned,
                               unsigned, unsigned, unsigned, struct ihipStream_t *, void **,
                               void **);

unsigned hipStreamCreateWithFlags(struct ihipStream_t **, unsigned);
unsigned hipStreamDestroy(struct ihipStream_t *);
unsigned hipStreamGetDevice(struct ihipStream_t *, int *);
unsigned hipStreamSynchronize(struct ihipStream_t *);
unsigned hipStreamQuery(struct ihipStream_t *);
unsigned hipStreamWaitEvent(struct ihipStream_t *, struct ihipEvent_t *, unsigned);
unsigned hipEventCreateWithFlags(struct ihipEvent_t **, unsigned);
unsigned hipEventRecord(struct ihipEvent_t *, struct ihipStream_t *);
unsigned hipEventDestroy(struct ihipEvent_t *);

unsigned hipMemPoolCreate(struct ihipMemPoolHandle_t **, const struct hipMemPoolProps *);
unsigned hipMemPoolDestroy(struct ihipMemPoolHandle_t *);
unsigned hipMemPoolSetAttribute(struct ihipMemPoolHandle_t *, unsigned, void *);
unsigned hipMemPoolTrimTo(struct ihipMemPoolHandle_t *, size_t);
unsigned hipMallocFromPoolAsync(void **, size_t, struct ihipMemPoolHandle_t *,
                                struct ihipStream_t *);
unsigned hipFreeAsync(void *, struct ihipStream_t *);
unsigned hipHostMalloc(void **, size_t, unsigned);
unsigned hipHostFree(void *);
unsigned hipMallocManaged(void **, size_t, unsigned);
unsigned hipFree(void *);
unsigned hipMemGetInfo(size_t *, size_t *);
unsigned hipMemsetD8Async(void *, unsigned char, size_t, struct ihipStream_t *);
unsigned hipMemcpyAsync(void *, const void *, size_t, unsigned, struct ihipStream_t *);
unsigned hipMemcpyPeerAsync(void *, int, const void *, int, size_t, struct ihipStream_t *);
unsigned hipPointerGetAttributes(struct hipPointerAttribute_t *, const void *);
// NOLINTEND(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)

#endif
