/* All that can be checked of the HIP driver without an AMD GPU. */
#include "support.h"

#include <dlfcn.h>

#if __has_include(<hip/hip_runtime_api.h>)
#define __HIP_PLATFORM_AMD__ // NOLINT(bugprone-reserved-identifier): HIP's header asks for it
#include <hip/hip_runtime_api.h>
#endif

/* After HIP's own header, a function declared with another type does not compile. */
#include "backend/gpu/hip_api.h"

#define assert_same_member(ours, theirs, member)                      \
    assert_true(offsetof(ours, member) == offsetof(theirs, member) && \
                sizeof((ours *)0)->member == sizeof((theirs *)0)->member)

TEST(the_constants_are_hips) {
#ifdef HIP_VERSION_MAJOR
    const long pairs[][2] = {
        {WEFT_HIP_OUT_OF_MEMORY, hipErrorOutOfMemory},
        {WEFT_HIP_NO_DEVICE, hipErrorNoDevice},
        {WEFT_HIP_INVALID_DEVICE, hipErrorInvalidDevice},
        {WEFT_HIP_ECC_ERROR, hipErrorECCNotCorrectable},
        {WEFT_HIP_NOT_READY, hipErrorNotReady},
        {WEFT_HIP_ILLEGAL_ADDRESS, hipErrorIllegalAddress},
        {WEFT_HIP_LAUNCH_TIMEOUT, hipErrorLaunchTimeOut},
        {WEFT_HIP_ASSERT, hipErrorAssert},
        {WEFT_HIP_LAUNCH_FAILURE, hipErrorLaunchFailure},
        {WEFT_HIP_ATTRIBUTE_THREADS, hipDeviceAttributeMaxThreadsPerMultiProcessor},
        {WEFT_HIP_ATTRIBUTE_PROCESSORS, hipDeviceAttributeMultiprocessorCount},
        {WEFT_HIP_ATTRIBUTE_PAGEABLE_ACCESS, hipDeviceAttributePageableMemoryAccess},
        {WEFT_HIP_ATTRIBUTE_SHARED_BYTES, hipDeviceAttributeMaxSharedMemoryPerBlock},
        {WEFT_HIP_ATTRIBUTE_WAVE_SIZE, hipDeviceAttributeWarpSize},
        {WEFT_HIP_FUNCTION_MOST_THREADS, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
        {WEFT_HIP_FUNCTION_STACK_BYTES, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES},
        {WEFT_HIP_COPY_BY_ADDRESS, hipMemcpyDefault},
        {WEFT_HIP_STREAM_NON_BLOCKING, hipStreamNonBlocking},
        {WEFT_HIP_STREAM_PER_THREAD, (long)hipStreamPerThread}, // NOLINT(performance-no-int-to-ptr)
        {WEFT_HIP_EVENT_WITHOUT_TIMING, hipEventDisableTiming},
        {WEFT_HIP_POOL_IS_RESIDENT, hipMemAllocationTypePinned},
        {WEFT_HIP_POOL_ON_DEVICE, hipMemLocationTypeDevice},
        {WEFT_HIP_POOL_RELEASE_THRESHOLD, hipMemPoolAttrReleaseThreshold},
        {WEFT_HIP_PINNED_PORTABLE, hipHostMallocPortable},
        {WEFT_HIP_PINNED_MAPPED, hipHostMallocMapped},
        {WEFT_HIP_PINNED_COHERENT, hipHostMallocCoherent},
        {WEFT_HIP_ATTACH_GLOBAL, hipMemAttachGlobal},
    };
    for (int k = 0; k < COUNT_OF(pairs); k++) assert_int_equal(pairs[k][0], pairs[k][1]);
    assert_same_member(weft_hip_pool_properties, hipMemPoolProps, allocType);
    assert_same_member(weft_hip_pool_properties, hipMemPoolProps, location.type);
    assert_same_member(weft_hip_pool_properties, hipMemPoolProps, location.id);
    assert_int_equal(sizeof(weft_hip_pool_properties), sizeof(hipMemPoolProps));
#else
    skip();
#endif
}

TEST(what_changed_in_rocm_6_is_as_declared) {
#if defined HIP_VERSION_MAJOR && HIP_VERSION_MAJOR >= 6
    assert_int_equal(WEFT_HIP_STACK_LIMIT, hipLimitStackSize);
    assert_int_equal(WEFT_HIP_MEMORY_PINNED, hipMemoryTypeHost);
    assert_int_equal(WEFT_HIP_MEMORY_DEVICE, hipMemoryTypeDevice);
    assert_int_equal(WEFT_HIP_MEMORY_MANAGED, hipMemoryTypeManaged);
    assert_same_member(weft_hip_properties, hipDeviceProp_t, gcnArchName);
    assert_int_equal(sizeof(weft_hip_properties), sizeof(hipDeviceProp_t));
    assert_same_member(weft_hip_pointer_facts, hipPointerAttribute_t, type);
    assert_same_member(weft_hip_pointer_facts, hipPointerAttribute_t, device);
    assert_same_member(weft_hip_pointer_facts, hipPointerAttribute_t, isManaged);
    assert_int_equal(sizeof(weft_hip_pointer_facts), sizeof(hipPointerAttribute_t));
#else
    skip();
#endif
}

/* Weft asks for devices only once it has found every function. */
TEST(the_real_runtime_loads_and_reports_no_device) {
    if (!*HIP_LIBRARY) skip();
    const outcome *run = run_self(
        "HIP_VISIBLE_DEVICES=-1 ROCR_VISIBLE_DEVICES=-1 ASAN_OPTIONS=detect_leaks=0", "ask");
    assert_contains(run->text, "the hip back end is unavailable: AMD's HIP runtime found no GPU");
    assert_int_equal(run->status, 1);
}

int main(int argc, char **argv WEFT_UNUSED) {
    if (argc > 1) return dlopen(HIP_LIBRARY, RTLD_NOW) ? (int)weft_fence(weft_hip) : 2;
    const struct CMUnitTest tests[] = {CASE(the_constants_are_hips),
                                       CASE(what_changed_in_rocm_6_is_as_declared),
                                       CASE(the_real_runtime_loads_and_reports_no_device)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
