/* Memory: labelled allocations in any space, and copies between them. */
#ifndef WEFT_MEMORY_H
#define WEFT_MEMORY_H

#include <weft/policy.h>

/** Under a CPU policy every space is host memory, so one program serves with and without a GPU. */
typedef enum {
    WEFT_DEVICE,  /**< where the policy's kernels run */
    WEFT_HOST,    /**< ordinary memory, as from malloc */
    WEFT_PINNED,  /**< host memory that GPUs reach directly, and copy fastest */
    WEFT_MANAGED, /**< moves on demand between the host and GPUs */
} weft_space;

/**
 * Zeroed memory where the policy's kernels run, aligned to 64 bytes and ready for every queue of
 * its device. The label is copied. Zero bytes give a pointer that can only be freed.
 */
WEFT_API void *weft_alloc(weft_policy policy, const char *label, size_t bytes);

/** weft_alloc of `count * size` bytes. A negative count or an overflow is an error. */
WEFT_API void *weft_alloc_array(weft_policy policy, const char *label, int64_t count, size_t size);

/** weft_alloc in a given space. */
WEFT_API void *weft_alloc_in(weft_policy policy, weft_space space, const char *label, size_t bytes);

/** weft_alloc_in without the zeroing. */
WEFT_API void *weft_alloc_uninitialized(weft_policy policy, weft_space space, const char *label,
                                        size_t bytes);

/**
 * Makes the first `bytes` of an open file, such as a memfd, memory of a simulated GPU. Processes
 * that map one file share it, atomics included. The descriptor may then be closed; weft_free unmaps
 * it.
 */
WEFT_API void *weft_sim_map(weft_policy policy, const char *label, int descriptor, size_t bytes);

/**
 * Returns memory to the pool. Safe while kernels on any queue still use it. NULL is ignored.
 * The allocation ends even if the call reports a device's fault.
 */
WEFT_API weft_status weft_free(void *pointer);

/** Waits for all work, and gives the pools' unused memory back to the system. */
WEFT_API weft_status weft_trim(void);

/**
 * Copies `bytes` between any two memory spaces, after the work already queued on `policy`.
 * The ranges may overlap. Unless both are on the policy's GPU, the copy is complete on return.
 */
WEFT_API weft_status weft_copy(weft_policy policy, void *to, const void *from, size_t bytes);

/**
 * weft_fill(policy, to, count, value) sets `count` elements of any type, in any space, ordered like
 * weft_copy.
 */
#define weft_fill(policy, to, count, ...) \
    weft_fill_bytes(policy, to, count, (const __typeof__(*(to))[1]){__VA_ARGS__}, sizeof *(to))

/** weft_fill with the `size` bytes at the host address `value`. */
WEFT_API weft_status weft_fill_bytes(weft_policy policy, void *to, int64_t count, const void *value,
                                     size_t size);

typedef struct {
    weft_space space;
    weft_backend backend; /**< whose memory it is; WEFT_SEQ for the host's */
    int device;           /**< for device memory; otherwise -1 */
    const char *label;    /**< valid until the free; NULL if the memory is not from Weft */
    void *base;           /**< of a Weft allocation, as is `bytes` */
    size_t bytes;
} weft_place;

/** Where any address lies, also inside an allocation or in another library's GPU memory. */
WEFT_API weft_place weft_locate(const void *pointer);

/** Whether the policy's kernels may use this memory. Ask with weft_seq for ordinary host code. */
WEFT_API bool weft_can_reach(weft_policy policy, const void *pointer);

#endif
