/* A GPU vendor, as the one GPU back end sees it. Calls return the vendor's code, 0 for success. */
#ifndef WEFT_BACKEND_GPU_DRIVER_H
#define WEFT_BACKEND_GPU_DRIVER_H

#include <weft/memory.h>

/* Every vendor has this code for running out of memory, so Weft uses it for its own mallocs. */
enum { WEFT_HOST_OUT_OF_MEMORY = 2 };

typedef struct {
    char name[96];
    char target[16]; /* as --weft-targets spells it */
    int processors, threads_per_processor, wave_size;
    int shared_bytes; /* the most for one group */
    size_t memory_bytes;
    bool reaches_host_memory; /* even what malloc returns */
} weft_device_facts;

typedef struct {
    weft_status status;
    const char *name, *text;
} weft_driver_error;

/* A fault whose cause the driver knows. */
typedef struct {
    const char *text;
    void *stream;    /* NULL if it was not a kernel's */
    uint64_t launch; /* its number on that stream's queue */
} weft_fault_report;

typedef struct {
    weft_backend backend;
    const char *monitor, *checker; /* the vendor's tools, for advice */

    /* Records why, if it fails. `absent` means that there is no sign of this vendor's hardware. */
    weft_status (*load)(int *device_count, bool *absent);
    /* Whether anything in this process has started the driver. Loads nothing. */
    bool (*is_in_use)(void);
    weft_driver_error (*explain)(int code);
    int (*facts)(int ordinal, weft_device_facts *facts);
    /* How well code for `code_target` suits a device: higher is better, and 0 cannot run. */
    int (*fit)(const char *device_target, const char *code_target);
    weft_space (*locate)(const void *pointer, int *ordinal);

    int (*open)(int ordinal, void **context);
    int (*close)(int ordinal);
    /* Makes a context current on this thread. Everything below acts on that one. */
    int (*enter)(void *context, void **previous);
    int (*wait_for_device)(void);

    int (*module_load)(const void *code, void **module);
    int (*module_unload)(void *module);
    int (*function_get)(void *module, const char *name, void **function);
    int (*groups_per_processor)(void *function, unsigned threads, size_t shared_bytes, int *groups);
    /* Lets `function` have up to so much shared memory, and says how many threads its groups can
     * have. */
    int (*prepare_teams)(void *function, int shared_bytes, int *most_threads);
    /* Gives every thread of `function` this much stack for its calls. */
    int (*reserve_stack)(void *function, size_t bytes);
    int (*launch)(void *function, unsigned groups, unsigned threads, size_t shared_bytes,
                  void *stream, void **parameters);

    /* The `primary` stream is ordered with the vendor's own default stream. */
    int (*stream_create)(bool primary, void **stream);
    int (*stream_destroy)(void *stream);
    /* Gives NULL for a handle that means another stream on each thread. */
    int (*stream_context)(void *stream, void **context);
    int (*stream_wait)(void *stream);
    int (*stream_poll)(void *stream); /* succeeds unless its work has failed */
    /* Later work on `stream` waits for the work now on `leader`. */
    int (*stream_follow)(void *stream, void *leader);

    int (*pool_create)(int ordinal, void **pool);
    int (*pool_destroy)(void *pool);
    int (*pool_trim)(void *pool);
    int (*pool_alloc)(void *pool, size_t bytes, void *stream, void **pointer);
    int (*pool_free)(void *pointer, void *stream);
    /* Pinned or managed memory. */
    int (*shared_alloc)(weft_space space, size_t bytes, void **pointer);
    int (*shared_free)(weft_space space, void *pointer);
    int (*free_bytes)(size_t *bytes);
    int (*zero)(void *pointer, size_t bytes, void *stream);
    int (*copy)(void *to, const void *from, size_t bytes, void *stream);
    int (*copy_between)(void *to, void *to_context, const void *from, void *from_context,
                        size_t bytes, void *stream);

    /* Only a driver that checks every access has these. */
    void (*label)(void *pointer, const char *label, size_t bytes);
    weft_fault_report (*describe_fault)(void *context);
} weft_driver;

extern const weft_driver *const weft_cuda_driver; /* NULL in a build without the CUDA toolkit */
extern const weft_driver *const weft_hip_driver, *const weft_sim_driver;

#endif
