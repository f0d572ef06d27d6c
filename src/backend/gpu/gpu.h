/* The GPU back end, as the core sees it. */
#ifndef WEFT_BACKEND_GPU_H
#define WEFT_BACKEND_GPU_H

#include "backend/gpu/driver.h"

#include <weft/detail/descriptor.h>
#include <weft/league.h>
#include <weft/memory.h>

typedef struct weft_device weft_device;
typedef struct weft_queue weft_queue;

/* Whether Weft has started a driver. Until then all that it allocates is host memory. */
bool weft_gpu_is_started(void);

/* Whether weft_par should use a GPU. If one is present but will not do, says why on stderr. */
bool weft_gpu_is_best(void);

/* The queue that a GPU policy names. Opens its device if need be. */
weft_status weft_gpu_queue_of(weft_backend backend, const weft_policy *policy, weft_queue **queue);
weft_device *weft_gpu_device_of(const weft_queue *queue);
int weft_gpu_ordinal_of(const weft_device *device);
const weft_device_facts *weft_gpu_facts_of(const weft_device *device);
bool weft_gpu_checks_accesses(const weft_device *device);
void *weft_gpu_stream_of(const weft_queue *queue);
void weft_gpu_describe(const weft_device *device, weft_description *description);

/* A number tells a device from those of all vendors, whether or not it is open. */
int weft_gpu_number_of(const weft_device *device);
int weft_gpu_holder_of(weft_place place); /* -1 unless it is device memory */
weft_policy weft_gpu_policy_of(int number);

/* With `stream` NULL it makes its own. The id goes in a policy. */
weft_status weft_gpu_queue_create(weft_device *device, void *const *stream, uint64_t *id);
weft_status weft_gpu_queue_destroy(weft_queue *queue);
weft_status weft_gpu_wait(weft_queue *queue);

/* A device that has faulted runs nothing, so it is idle; the other waits report its fault again. */
typedef enum { WEFT_WAIT_FOR_RESULTS, WEFT_WAIT_UNTIL_IDLE, WEFT_WAIT_AND_TRIM } weft_gpu_wait_kind;

weft_status weft_gpu_wait_all(weft_gpu_wait_kind kind);

/* Closes the idle devices that no allocation or queue needs. */
void weft_gpu_close_unused(void);

weft_status weft_gpu_launch_kernel(weft_queue *queue, const weft_launch *launch, int64_t count);

weft_status weft_gpu_team_limits(weft_device *device, const weft_kernel *kernel,
                                 weft_team_limits *limits);

/* Device memory is ready for all queues in their order. Other spaces are ready on return. */
weft_status weft_gpu_alloc(weft_device *device, weft_space space, size_t bytes, void **pointer);
void weft_gpu_label(const weft_device *device, void *pointer, const char *label, size_t bytes);
weft_status weft_gpu_zero(weft_device *device, void *pointer, size_t bytes);
weft_status weft_gpu_free(weft_device *device, weft_space space, void *pointer);
/* Any other GPU that holds some of the memory must be open. */
weft_status weft_gpu_copy(weft_queue *queue, void *to, const void *from, size_t bytes);

/* Never fails: memory that neither Weft nor a driver knows is the host's. */
weft_place weft_gpu_locate(const void *pointer);
bool weft_gpu_reaches(const weft_device *device, weft_place place);
bool weft_gpu_any_reaches_host_memory(void);

#endif
