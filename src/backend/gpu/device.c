/* Starting the drivers, and opening and closing their devices. */
#include "backend/gpu/device.h"
#include "base/registry.h"
#include "base/settings.h"

#include <locks.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VENDORS = WEFT_SIM - WEFT_CUDA + 1, MOST_DEVICES = 64 };

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int device_counts[VENDORS]; /* 0 until the driver has started */
static _Atomic(weft_device *) devices[VENDORS * MOST_DEVICES];
static _Atomic int device_limit;
static atomic_bool is_started;
static bool forked;

static const weft_driver *driver_of(weft_backend backend) {
    return backend == WEFT_CUDA  ? weft_cuda_driver
           : backend == WEFT_HIP ? weft_hip_driver
                                 : weft_sim_driver;
}

static int count_of(weft_backend backend) { return device_counts[backend - WEFT_CUDA]; }
static int number_of(weft_backend backend, int ordinal) {
    return ordinal * VENDORS + (int)(backend - WEFT_CUDA);
}

int weft_gpu_number_of(const weft_device *device) {
    return number_of(device->driver->backend, device->ordinal);
}

int weft_gpu_holder_of(weft_place place) {
    return place.space == WEFT_DEVICE ? number_of(place.backend, place.device) : -1;
}

weft_policy weft_gpu_policy_of(int number) {
    return weft_with_device((weft_policy){.backend = (uint8_t)(WEFT_CUDA + number % VENDORS)},
                            number / VENDORS);
}

static weft_status refuse_forked(void) {
    return weft_fail(WEFT_UNAVAILABLE, "a forked child cannot use the GPU that its parent started; "
                                       "fork before the first GPU call, or exec a new program");
}

static void note_fork(void) { forked = true; }

/* Queued kernels still owe their output, and a fault must not pass for success. */
static void finish_at_exit(void) {
    for (int k = 0; k < device_limit; k++) {
        weft_device *device = weft_device_if_open(k);
        if (device && !device->fault_is_known &&
            weft_device_wait(device, false) == WEFT_DEVICE_FAULT) {
            fprintf(stderr, "weft: %s\n", weft_error_text());
            fflush(NULL);
            _Exit(EXIT_FAILURE);
        }
    }
}

static weft_status start_driver(weft_backend backend, bool *absent) {
    *absent = !driver_of(backend);
    if (forked) return refuse_forked();
    if (count_of(backend) > 0) return WEFT_OK;
    if (*absent)
        return weft_fail(WEFT_UNAVAILABLE, "this Weft was built without LLVM or the CUDA toolkit; "
                                           "rebuild it with both, or use a CPU back end");
    pthread_mutex_lock(&list_lock);
    int count = count_of(backend);
    const weft_status status = count ? WEFT_OK : driver_of(backend)->load(&count, absent);
    if (!status && !count_of(backend)) {
        pthread_atfork(NULL, NULL, note_fork);
        atexit(finish_at_exit); /* after each driver's own, so as to run before it */
        device_counts[backend - WEFT_CUDA] = count < MOST_DEVICES ? count : MOST_DEVICES;
        is_started = true;
    }
    pthread_mutex_unlock(&list_lock);
    return status;
}

static weft_status choose_ordinal(weft_backend backend, weft_policy policy, int *ordinal,
                                  bool *absent) {
    const weft_status status = start_driver(backend, absent);
    if (status) return status;
    const int count = count_of(backend);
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

weft_status weft_device_preview(weft_backend backend, weft_device_facts *facts, bool *absent) {
    int ordinal;
    const weft_status status = choose_ordinal(backend, weft_par, &ordinal, absent);
    if (status) return status;
    const int code = driver_of(backend)->facts(ordinal, facts);
    return code ? driver_failure(driver_of(backend), ordinal, code, "a query") : WEFT_OK;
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
        if (device->locks) driver->pool_free(device->locks, device->primary->stream);
        if (device->primary) weft_queue_close(device->primary);
        if (device->pool) driver->pool_destroy(device->pool);
        restore_context(&visit);
        driver->close(device->ordinal);
    }
    pthread_mutex_destroy(&device->lock);
    free(device);
}

/* Every other queue starts behind the primary one, and so finds them free. */
static int make_locks(weft_device *device) {
    const size_t bytes = WEFT_LOCKS * sizeof(weft_gpu_lock);
    void *stream = device->primary->stream;
    const int code = device->driver->pool_alloc(device->pool, bytes, stream, &device->locks);
    return code ? code : device->driver->zero(device->locks, bytes, stream);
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
    if (!code) code = make_locks(device);
    restore_context(&visit);
    if (code) {
        close_device(device);
        const weft_status status = driver_failure(driver, ordinal, code, "starting");
        weft_error_append("; check %s, or set WEFT_BACKEND=openmp", driver->monitor);
        return status;
    }
    const int number = weft_gpu_number_of(device);
    devices[number] = device;
    if (number >= device_limit) device_limit = number + 1;
    return WEFT_OK;
}

weft_device *weft_device_if_open(int number) {
    return !forked && number >= 0 && number < device_limit ? devices[number] : NULL;
}

int weft_device_limit(void) { return device_limit; }

weft_status weft_gpu_queue_of(weft_backend backend, const weft_policy *policy, weft_queue **queue) {
    if (policy->queue) {
        if (forked) return refuse_forked();
        *queue = weft_queue_find(policy->queue);
        if (*queue) return WEFT_OK;
        return weft_fail(WEFT_BAD_ARGUMENT,
                         "the policy's queue has been destroyed; make a new one");
    }
    int ordinal;
    weft_status status = choose_ordinal(backend, *policy, &ordinal, &(bool){false});
    if (status) return status;
    _Atomic(weft_device *) *device = &devices[number_of(backend, ordinal)];
    if (!*device) {
        pthread_mutex_lock(&list_lock);
        if (!*device) status = open_device(driver_of(backend), ordinal);
        pthread_mutex_unlock(&list_lock);
    }
    if (!status) *queue = (*device)->primary;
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
        for (const weft_queue *q = device->primary; q; q = weft_queue_after(q))
            weft_printer_drain(q);
        if (device->driver->describe_fault) {
            const weft_fault_report report = device->driver->describe_fault(device->context);
            weft_error_set("%s", report.text);
            weft_history_name(device, report.stream, report.launch);
        } else {
            driver_failure(device->driver, device->ordinal, code, "a kernel");
            weft_history_blame(device);
        }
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
        weft_error_append("; check the driver with %s", device->driver->monitor);
    return status == WEFT_DEVICE_FAULT ? record_fault(device, code) : status;
}

void weft_gpu_close_unused(void) {
    pthread_mutex_lock(&list_lock);
    for (int k = 0; k < device_limit; k++) {
        weft_device *device = weft_device_if_open(k);
        if (!device || device->extras || weft_registry_uses(device)) continue;
        devices[k] = NULL;
        close_device(device);
    }
    pthread_mutex_unlock(&list_lock);
}

bool weft_gpu_is_started(void) { return is_started; }
bool weft_gpu_checks_accesses(const weft_device *device) { return device->driver->label; }

int weft_gpu_ordinal_of(const weft_device *device) { return device->ordinal; }

const weft_device_facts *weft_gpu_facts_of(const weft_device *device) { return &device->facts; }

void weft_gpu_describe(const weft_device *device, weft_description *description) {
    const weft_device_facts *facts = &device->facts;
    snprintf(description->device_name, sizeof description->device_name, "%s (%s)", facts->name,
             facts->target);
    description->is_gpu = true;
    description->device = device->ordinal;
    description->device_count = count_of(device->driver->backend);
    description->processors = facts->processors;
    description->memory_bytes = facts->memory_bytes;
}

static weft_place locate_foreign(const void *pointer) {
    for (weft_backend backend = WEFT_CUDA; backend <= WEFT_SIM && !forked; backend++) {
        const weft_driver *driver = driver_of(backend);
        /* Another library may have put memory on a GPU before Weft had any use for one. */
        if (driver && !count_of(backend) && driver->is_in_use())
            start_driver(backend, &(bool){false});
        int ordinal = -1;
        const weft_space space =
            driver && count_of(backend) ? driver->locate(pointer, &ordinal) : WEFT_HOST;
        if (space != WEFT_HOST)
            return (weft_place){
                .space = space, .backend = backend, .device = space == WEFT_DEVICE ? ordinal : -1};
    }
    return (weft_place){.space = WEFT_HOST, .backend = WEFT_SEQ, .device = -1};
}

weft_place weft_gpu_locate(const void *pointer) {
    weft_allocation own;
    if (!weft_registry_find(pointer, &own)) return locate_foreign(pointer);
    return (weft_place){own.space,
                        own.device ? own.device->driver->backend : WEFT_SEQ,
                        own.device && own.space == WEFT_DEVICE ? own.device->ordinal : -1,
                        own.label,
                        own.base,
                        own.bytes};
}

bool weft_gpu_reaches(const weft_device *device, weft_place place) {
    if (place.space == WEFT_DEVICE) return weft_gpu_holder_of(place) == weft_gpu_number_of(device);
    return place.backend == device->driver->backend || device->facts.reaches_host_memory;
}

bool weft_gpu_any_reaches_host_memory(void) {
    for (int k = 0; k < device_limit; k++) {
        const weft_device *device = weft_device_if_open(k);
        if (device && device->facts.reaches_host_memory) return true;
    }
    return false;
}
