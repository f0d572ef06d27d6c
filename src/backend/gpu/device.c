/* Starting the driver, and opening and closing its devices. */
#include "backend/gpu/device.h"
#include "base/registry.h"
#include "base/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int device_count; /* 0 until the driver has started */
static _Atomic(weft_device *) devices[WEFT_MOST_DEVICES];
static bool forked;

static weft_status refuse_forked(void) {
    return weft_fail(WEFT_UNAVAILABLE, "a forked child cannot use the GPU that its parent started; "
                                       "fork before the first GPU call, or exec a new program");
}

static void note_fork(void) { forked = true; }

/* Queued kernels still owe their output, and a fault must not pass for success. */
static void finish_at_exit(void) {
    for (int k = 0; k < device_count; k++) {
        weft_device *device = weft_device_if_open(k);
        if (device && !device->fault_is_known &&
            weft_device_wait(device, false) == WEFT_DEVICE_FAULT) {
            fprintf(stderr, "weft: %s\n", weft_error_text());
            fflush(NULL);
            _Exit(EXIT_FAILURE);
        }
    }
}

static weft_status start_driver(bool *absent) {
    *absent = !weft_cuda_driver;
    if (forked) return refuse_forked();
    if (device_count > 0) return WEFT_OK;
    if (*absent)
        return weft_fail(WEFT_UNAVAILABLE, "this Weft was built without LLVM or the CUDA toolkit; "
                                           "rebuild it with both, or use a CPU back end");
    pthread_mutex_lock(&list_lock);
    int count = device_count;
    const weft_status status = count ? WEFT_OK : weft_cuda_driver->load(&count, absent);
    if (!status && !device_count) {
        pthread_atfork(NULL, NULL, note_fork);
        atexit(finish_at_exit);
        device_count = count < WEFT_MOST_DEVICES ? count : WEFT_MOST_DEVICES;
    }
    pthread_mutex_unlock(&list_lock);
    return status;
}

static weft_status choose_ordinal(weft_policy policy, int *ordinal, bool *absent) {
    const weft_status status = start_driver(absent);
    if (status) return status;
    const int count = device_count;
    if (policy.has_device) *ordinal = policy.device;
    else
        *ordinal = weft_setting.device >= 0 ? weft_setting.device : weft_setting.local_rank % count;
    if (*ordinal >= 0 && *ordinal < count) return WEFT_OK;
    return weft_fail(policy.has_device ? WEFT_UNAVAILABLE : WEFT_BAD_SETTING,
                     "%s%d names no GPU; this process sees %d, so choose from 0 to %d",
                     policy.has_device ? "device " : "WEFT_DEVICE=", *ordinal, count, count - 1);
}

static weft_status driver_failure(const weft_driver *driver, int ordinal, int code,
                                  const char *doing) {
    const weft_driver_error error = driver->explain(code);
    return weft_fail(error.status, "%s failed on GPU %d: %s (%d), %s", doing, ordinal, error.name,
                     code, error.text);
}

weft_status weft_device_preview(weft_policy policy, weft_device_facts *facts, bool *absent) {
    int ordinal;
    const weft_status status = choose_ordinal(policy, &ordinal, absent);
    if (status) return status;
    const int code = weft_cuda_driver->facts(ordinal, facts);
    return code ? driver_failure(weft_cuda_driver, ordinal, code, "a query") : WEFT_OK;
}

static void restore_context(const weft_visit *visit) {
    /* A thread that had no context keeps Weft's, which is also the one that other libraries use. */
    if (visit->previous_context && visit->previous_context != visit->device->context)
        visit->device->driver->enter(visit->previous_context, &(void *){NULL});
}

/* Takes a device in any state of completion. Failures here leave nothing to be done. */
static void close_device(weft_device *device) {
    const weft_driver *driver = device->driver;
    weft_visit visit = {device, NULL};
    if (device->context) {
        driver->enter(device->context, &visit.previous_context);
        weft_modules_unload(device, NULL);
        if (device->primary) weft_queue_close(device->primary);
        if (device->pool) driver->pool_destroy(device->pool);
        restore_context(&visit);
        driver->close(device->ordinal);
    }
    pthread_mutex_destroy(&device->lock);
    free(device);
}

static weft_status open_device(const weft_driver *driver, int ordinal) {
    weft_device *device = calloc(1, sizeof *device);
    if (!device) return weft_fail(WEFT_OUT_OF_MEMORY, "the host is out of memory; free some");
    device->driver = driver;
    device->ordinal = ordinal;
    pthread_mutex_init(&device->lock, NULL);
    weft_visit visit = {device, NULL};
    int code = driver->facts(ordinal, &device->facts);
    if (!code) code = driver->open(ordinal, &device->context);
    if (!code) code = driver->enter(device->context, &visit.previous_context);
    if (!code) code = driver->pool_create(ordinal, &device->pool);
    if (!code) code = weft_queue_open(device, NULL, &device->primary);
    restore_context(&visit);
    if (code) {
        close_device(device);
        const weft_status status = driver_failure(driver, ordinal, code, "starting");
        weft_error_append("; check nvidia-smi, or set WEFT_BACKEND=openmp");
        return status;
    }
    devices[ordinal] = device;
    return WEFT_OK;
}

weft_device *weft_device_if_open(int ordinal) {
    return !forked && ordinal >= 0 && ordinal < device_count ? devices[ordinal] : NULL;
}

weft_status weft_gpu_queue_of(weft_policy policy, weft_queue **queue) {
    if (policy.queue) {
        if (forked) return refuse_forked();
        *queue = weft_queue_find(policy.queue);
        if (*queue) return WEFT_OK;
        return weft_fail(WEFT_BAD_ARGUMENT,
                         "the policy's queue has been destroyed; make a new one");
    }
    int ordinal;
    weft_status status = choose_ordinal(policy, &ordinal, &(bool){false});
    if (!status && !devices[ordinal]) {
        pthread_mutex_lock(&list_lock);
        if (!devices[ordinal]) status = open_device(weft_cuda_driver, ordinal);
        pthread_mutex_unlock(&list_lock);
    }
    if (!status) *queue = devices[ordinal]->primary;
    return status;
}

static weft_status repeat_fault(weft_device *device) {
    device->fault_is_known = true;
    return weft_fail(WEFT_DEVICE_FAULT, "%s", device->fault);
}

weft_status weft_device_enter(weft_device *device, weft_visit *visit) {
    *visit = (weft_visit){device, NULL};
    if (forked) return refuse_forked();
    if (device->faulted) return repeat_fault(device);
    const int code = device->driver->enter(device->context, &visit->previous_context);
    return code ? driver_failure(device->driver, device->ordinal, code, "selecting the context")
                : WEFT_OK;
}

/* The first thread to meet a fault describes it for all. */
static weft_status record_fault(weft_device *device, int code) {
    pthread_mutex_lock(&device->lock);
    if (!device->faulted) {
        driver_failure(device->driver, device->ordinal, code, "a kernel");
        weft_history_blame(device);
        memcpy(device->fault, weft_error_text(), sizeof device->fault);
        device->faulted = true;
    }
    pthread_mutex_unlock(&device->lock);
    return repeat_fault(device);
}

weft_status weft_device_leave(const weft_visit *visit, int code, const char *doing) {
    weft_device *device = visit->device;
    restore_context(visit);
    if (!code) return WEFT_OK;
    const weft_status status = driver_failure(device->driver, device->ordinal, code, doing);
    if (status == WEFT_DRIVER_ERROR)
        weft_error_append("; run weft-info and nvidia-smi to check the driver");
    return status == WEFT_DEVICE_FAULT ? record_fault(device, code) : status;
}

void weft_gpu_close_unused(void) {
    pthread_mutex_lock(&list_lock);
    for (int k = 0; k < device_count; k++) {
        weft_device *device = weft_device_if_open(k);
        if (!device || device->extras || weft_registry_uses(device)) continue;
        devices[k] = NULL;
        close_device(device);
    }
    pthread_mutex_unlock(&list_lock);
}

bool weft_gpu_is_started(void) { return device_count > 0; }

int weft_gpu_ordinal_of(const weft_device *device) { return device->ordinal; }

void weft_gpu_describe(const weft_device *device, weft_description *description) {
    const weft_device_facts *facts = &device->facts;
    snprintf(description->device_name, sizeof description->device_name, "%s (%s)", facts->name,
             facts->target);
    description->is_gpu = true;
    description->device = device->ordinal;
    description->device_count = device_count;
    description->processors = facts->processors;
    description->memory_bytes = facts->memory_bytes;
}

weft_place weft_gpu_locate(const void *pointer) {
    weft_allocation own;
    if (weft_registry_find(pointer, &own))
        return (weft_place){own.space, own.space == WEFT_DEVICE ? own.device->ordinal : -1,
                            own.label, own.base, own.bytes};
    if (!weft_cuda_driver || forked) return (weft_place){.space = WEFT_HOST, .device = -1};
    /* Another library may have put memory on a GPU before Weft had any use for one. */
    if (!device_count && weft_cuda_driver->is_in_use()) start_driver(&(bool){false});
    int ordinal = -1;
    const weft_space space = device_count ? weft_cuda_driver->locate(pointer, &ordinal) : WEFT_HOST;
    return (weft_place){.space = space, .device = space == WEFT_DEVICE ? ordinal : -1};
}

bool weft_gpu_reaches(const weft_device *device, weft_place place) {
    if (place.space == WEFT_HOST) return device->facts.reaches_host_memory;
    return place.space != WEFT_DEVICE || place.device == device->ordinal;
}

bool weft_gpu_any_reaches_host_memory(void) {
    for (int k = 0; k < device_count; k++) {
        const weft_device *device = weft_device_if_open(k);
        if (device && device->facts.reaches_host_memory) return true;
    }
    return false;
}
