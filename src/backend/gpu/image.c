/* The images that the program has, and loading their kernels onto devices. */
#include "backend/gpu/device.h"
#include "base/settings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One image on one device. */
typedef struct weft_module {
    const weft_image *image;
    struct weft_module *next;
    void *handle;
    weft_entry entries[]; /* filled at first use */
} weft_module;

static pthread_mutex_t images_lock = PTHREAD_MUTEX_INITIALIZER;
static weft_image_link *images;

void weft_image_attach(weft_image_link *link) {
    pthread_mutex_lock(&images_lock);
    link->next = images;
    images = link;
    pthread_mutex_unlock(&images_lock);
}

void weft_modules_unload(weft_device *device, const weft_image *only) {
    for (weft_module **link = &device->modules, *module; (module = *link);) {
        if (only && module->image != only) {
            link = &module->next;
            continue;
        }
        *link = module->next;
        device->driver->module_unload(module->handle);
        free(module);
    }
}

void weft_image_detach(weft_image_link *link) {
    pthread_mutex_lock(&images_lock);
    weft_image_link **at = &images;
    while (*at != link) at = &(*at)->next;
    *at = link->next;
    pthread_mutex_unlock(&images_lock);

    for (int k = 0; k < weft_device_limit(); k++) {
        weft_device *device = weft_device_if_open(k);
        weft_visit visit;
        if (!device || device->faulted || weft_device_enter(device, &visit)) continue;
        const int code = weft_device_finish(device);
        if (!code) {
            pthread_mutex_lock(&device->lock);
            weft_modules_unload(device, link->image);
            weft_history_forget(device, link->image);
            pthread_mutex_unlock(&device->lock);
        }
        /* Nobody hears of a fault here, so it stays for the next call or the exit to report. */
        if (weft_device_leave(&visit, code, "waiting")) device->fault_is_known = false;
    }
}

/* Returns the best fit below `limit`, or 0, and sets *code to match. */
static int best_code(const weft_driver *driver, const weft_device_facts *facts,
                     const weft_image *image, int limit, const void **code) {
    const weft_image_code *codes = image->codes;
    int best = 0;
    for (uint32_t k = 0; k < image->code_count; k++) {
        const int fit = driver->fit(facts->target, codes[k].target);
        if (fit <= best || fit >= limit) continue;
        best = fit;
        *code = codes[k].code;
    }
    return best;
}

static weft_status check_image(const weft_driver *driver, const weft_device_facts *facts,
                               const weft_image *image) {
    if (image->abi != WEFT_ABI)
        return weft_fail(WEFT_UNAVAILABLE,
                         "the GPU code was built for another version of Weft; rebuild the program");
    if (best_code(driver, facts, image, INT_MAX, &(const void *){NULL})) return WEFT_OK;
    const weft_image_code *codes = image->codes;
    weft_error_set("this binary has no code for %s, only for", facts->name);
    for (uint32_t k = 0; k < image->code_count; k++) weft_error_append(" %s", codes[k].target);
    weft_error_append("; link it with weftcc --weft-targets=%s", facts->target);
    return WEFT_UNAVAILABLE;
}

/* Weft's own kernels do not count: they are there whatever the program was built for. */
static const weft_image_link *first_of_program(const weft_image_link *link) {
    return link && link->image == &weft_linked_image ? link->next : link;
}

bool weft_gpu_is_best(void) {
    pthread_mutex_lock(&images_lock);
    const bool any = first_of_program(images);
    pthread_mutex_unlock(&images_lock);
    if (!any) return false;

    weft_device_facts facts;
    bool absent;
    weft_status status = weft_device_preview(WEFT_CUDA, &facts, &absent);
    if (status == WEFT_BAD_SETTING) return true; /* so that every use reports it */
    pthread_mutex_lock(&images_lock);
    for (const weft_image_link *link = first_of_program(images); link && !status;
         link = first_of_program(link->next))
        status = check_image(weft_cuda_driver, &facts, link->image);
    pthread_mutex_unlock(&images_lock);

    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (status && !absent && !atomic_flag_test_and_set(&told))
        fprintf(stderr, "weft: running on the CPU, because %s\n", weft_error_text());
    return !status;
}

static weft_status find_slot(const weft_kernel *kernel, uint32_t *slot) {
    *slot = __atomic_load_n(&kernel->state->image_slot, __ATOMIC_RELAXED);
    if ((*slot)-- > 0) return WEFT_OK;
    if (kernel->host_only)
        return weft_fail(WEFT_BAD_ARGUMENT,
                         "it is defined for the host only; launch it on a CPU policy");
    const weft_image *image = kernel->image;
    for (*slot = 0; image && image->abi == WEFT_ABI && *slot < image->kernel_count; ++*slot) {
        const weft_image_kernel *entry = &image->kernels[*slot];
        if (entry->unit == kernel->signature->unit && !strcmp(entry->name, kernel->name)) {
            __atomic_store_n(&kernel->state->image_slot, *slot + 1, __ATOMIC_RELAXED);
            return WEFT_OK;
        }
    }
    return weft_fail(WEFT_UNAVAILABLE,
                     "it has no GPU code for this version of Weft; compile and link its "
                     "file with weftcc, or use a CPU back end");
}

static weft_module *module_of(const weft_device *device, const weft_image *image) {
    weft_module *module = device->modules;
    while (module && module->image != image) module = module->next;
    return module;
}

/* A driver older than the toolkit rejects its machine code, but may take the portable kind. */
static int load_module(const weft_device *device, const weft_image *image, void **handle) {
    const void *next = NULL;
    int code = 0;
    for (int fit = INT_MAX; (fit = best_code(device->driver, &device->facts, image, fit, &next));) {
        code = device->driver->module_load(next, handle);
        if (!code) break;
    }
    return code;
}

static bool recurses(const weft_image_kernel *traits) {
    for (uint64_t k = 0; k < traits->slot_count; k++)
        if (traits->slots[k].kind == WEFT_SLOT_STACK) return true;
    return false;
}

static int load_function(weft_device *device, weft_module *module, uint32_t slot, bool scatters) {
    const weft_driver *driver = device->driver;
    const weft_image_kernel *traits = &module->image->kernels[slot];
    /* Calls that do not recurse may come both before the last that does, and after it. */
    weft_entry entry = {.traits = traits};
    if (recurses(traits))
        entry.recursion_bytes = (uint32_t)weft_setting.stack_bytes + (uint32_t)traits->stack_bytes;
    int code = driver->function_get(module->handle, traits->entry, &entry.function);
    if (!code && traits->stack_bytes)
        code = driver->reserve_stack(entry.function, traits->stack_bytes + entry.recursion_bytes);
    if (!code && (!traits->threads || scatters))
        code =
            driver->prepare_teams(entry.function, device->facts.shared_bytes, &entry.most_threads);
    if (!code && traits->threads)
        code = driver->groups_per_processor(entry.function, (unsigned)traits->threads,
                                            traits->shared_bytes, &entry.resident_groups);
    entry.resident_groups *= device->facts.processors;
    if (!code) module->entries[slot] = entry;
    return code;
}

static weft_status load_entry(weft_device *device, const weft_kernel *kernel, uint32_t slot,
                              weft_entry *entry) {
    const weft_image *image = kernel->image;
    weft_visit visit;
    weft_status status = check_image(device->driver, &device->facts, image);
    if (!status) status = weft_device_enter(device, &visit);
    if (status) return status;

    pthread_mutex_lock(&device->lock);
    weft_module *module = module_of(device, image);
    int code = 0;
    if (!module) {
        module = calloc(1, sizeof *module + image->kernel_count * sizeof *module->entries);
        code = module ? load_module(device, image, &module->handle) : WEFT_HOST_OUT_OF_MEMORY;
        if (code) {
            free(module);
        } else {
            module->image = image;
            module->next = device->modules;
            device->modules = module;
        }
    }
    if (!code) code = load_function(device, module, slot, kernel->pattern == WEFT_PATTERN_SCATTER);
    if (!code) *entry = module->entries[slot];
    pthread_mutex_unlock(&device->lock);
    return weft_device_leave(&visit, code, "loading the GPU code");
}

weft_status weft_entry_find(weft_device *device, const weft_kernel *kernel, weft_entry *entry) {
    uint32_t slot;
    const weft_status status = find_slot(kernel, &slot);
    if (status) return status;
    pthread_mutex_lock(&device->lock);
    const weft_module *module = module_of(device, kernel->image);
    *entry = module ? module->entries[slot] : (weft_entry){.function = NULL};
    pthread_mutex_unlock(&device->lock);
    return entry->function ? WEFT_OK : load_entry(device, kernel, slot, entry);
}
