/* Policies: where work runs, and in which order. */
#ifndef WEFT_POLICY_H
#define WEFT_POLICY_H

#include <weft/error.h>

typedef enum {
    WEFT_PAR,
    WEFT_HOT,
    WEFT_SEQ,
    WEFT_SERIAL,
    WEFT_OPENMP,
    WEFT_CUDA,
    WEFT_HIP,
    WEFT_SIM
} weft_backend;

/** How CPU threads share a range. No schedule changes the bits of a result. */
typedef enum {
    WEFT_DEFAULT_SCHEDULE, /**< the kind that OMP_SCHEDULE names, or else static */
    WEFT_STATIC,           /**< equal contiguous shares, the same in every launch */
    WEFT_DYNAMIC,          /**< small pieces on demand, for items of uneven cost */
} weft_schedule;

/** A plain value. Start from one of the constants below, and vary it with the functions after. */
typedef struct {
    uint8_t backend;
    uint8_t schedule;
    bool has_device;
    int device;
    uint64_t queue;
    const char *label;
} weft_policy;

/** The best back end that the binary and the machine have, unless WEFT_BACKEND names another. */
#define weft_par ((weft_policy){.backend = WEFT_PAR})
/** A plain inlined loop with no hooks or checks, as if written in the caller's own code. */
#define weft_hot ((weft_policy){.backend = WEFT_HOT})
/** In index order on the calling thread, without SIMD: the reference. */
#define weft_seq ((weft_policy){.backend = WEFT_SEQ})
/** On the calling thread, vectorised. */
#define weft_serial ((weft_policy){.backend = WEFT_SERIAL})
/** On OpenMP threads, vectorised. */
#define weft_openmp ((weft_policy){.backend = WEFT_OPENMP})
/** On an NVIDIA GPU. */
#define weft_cuda ((weft_policy){.backend = WEFT_CUDA})
/** On an AMD GPU. This has not run on AMD hardware, so weft_par means it only if WEFT_BACKEND does.
 */
#define weft_hip ((weft_policy){.backend = WEFT_HIP})
/** On a simulated GPU, which runs the GPU code on the CPU and checks every access. */
#define weft_sim ((weft_policy){.backend = WEFT_SIM})

/** The same back end on the default queue of another device. A CPU back end has only device 0. */
WEFT_INLINE weft_policy weft_with_device(weft_policy policy, int device) {
    policy.has_device = true;
    policy.device = device;
    policy.queue = 0;
    return policy;
}

WEFT_INLINE weft_policy weft_with_schedule(weft_policy policy, weft_schedule schedule) {
    policy.schedule = (uint8_t)schedule;
    return policy;
}

/** Names launches in messages. `label` need only last until the launch call returns. */
WEFT_INLINE weft_policy weft_with_label(weft_policy policy, const char *label) {
    policy.label = label;
    return policy;
}

/** Waits for all work on the policy's queue. A kernel's fault is reported here at the latest. */
WEFT_API weft_status weft_fence(weft_policy policy);

/** Waits for all work on every queue of every device. */
WEFT_API weft_status weft_fence_all(void);

/**
 * Sets `*queue` to `policy` with a new queue, whose work may overlap that of other queues.
 * CPU launches end before they return, so there the queue is the policy itself.
 */
WEFT_API weft_status weft_queue_create(weft_policy policy, weft_policy *queue);

/** Like weft_queue_create, on the caller's own CUDA or HIP stream, which must outlive it. */
WEFT_API weft_status weft_queue_wrap(weft_policy policy, void *stream, weft_policy *queue);

/** Waits for a queue's work and releases it. */
WEFT_API weft_status weft_queue_destroy(weft_policy queue);

/** Sets `*stream` to the vendor's stream behind a policy, or to NULL on the CPU. */
WEFT_API weft_status weft_queue_stream(weft_policy policy, void **stream);

/** What a policy stands for in this process. */
typedef struct {
    weft_backend backend;     /**< never WEFT_PAR */
    const char *backend_name; /**< as WEFT_BACKEND spells it */
    bool is_gpu;
    int device;
    int device_count;
    int processors; /**< CPU threads, or GPU multiprocessors */
    size_t memory_bytes;
    char device_name[128];
} weft_description;

WEFT_API weft_status weft_describe(weft_policy policy, weft_description *description);

/** NULL if the policy can run, or else why not, valid until this thread's next call of Weft. */
WEFT_API const char *weft_why_unavailable(weft_policy policy);

/**
 * Waits for all work, then releases what Weft holds that no live allocation or queue needs.
 * Optional and repeatable, and Weft restarts on the next call. No other thread may be in Weft.
 */
WEFT_API weft_status weft_finalize(void);

#endif
