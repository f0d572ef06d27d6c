/* The GPU code of one executable or shared library. weftcc writes every member as 8 bytes. */
#ifndef WEFT_BACKEND_GPU_IMAGE_H
#define WEFT_BACKEND_GPU_IMAGE_H

#include <weft/detail/descriptor.h>

/* Every kernel, compiled for one target. */
typedef struct {
    const char *target;
    const void *code;
} weft_image_code;

/* A kernel's context follows its arguments, and each launch fills its slots. */
typedef enum {
    WEFT_SLOT_VALUE,   /* the bytes of a captured variable */
    WEFT_SLOT_TABLE,   /* a pointer to a copy of them, in device memory */
    WEFT_SLOT_ADDRESS, /* the variable's address on the host */
    WEFT_SLOT_OUTPUT,  /* a pointer to the queue's weft_output */
    WEFT_SLOT_LOCKS,   /* a pointer to the device's table of locks */
    WEFT_SLOT_STACK,   /* the bytes that recursion may take, as a uint32_t */
} weft_slot_kind;

enum { WEFT_CONTEXT_ALIGNMENT = 16 };

typedef struct {
    uint64_t kind;
    const void *variable;
    uint64_t offset; /* from the arguments' start */
    uint64_t bytes;  /* of the variable */
} weft_image_slot;

typedef struct {
    uint64_t unit;
    const char *name, *entry;
    uint64_t items;                 /* that a thread runs as straight-line code */
    uint64_t threads, shared_bytes; /* of a group; 0 where a league says */
    uint64_t writes;                /* whether the body may write any memory but its own */
    uint64_t stack_bytes;           /* for calls that a driver cannot foresee, or 0 */
    uint64_t argument_bytes, bytes_with_context;
    uint64_t slot_count;
    const weft_image_slot *slots;
} weft_image_kernel;

typedef struct weft_image {
    uint64_t abi;
    uint64_t code_count;
    const weft_image_code *codes;
    uint64_t kernel_count;
    const weft_image_kernel *kernels;
} weft_image;

/* Each binary that has an image calls these as it is loaded and unloaded. */
typedef struct weft_image_link {
    const weft_image *image;
    struct weft_image_link *next;
} weft_image_link;

WEFT_API void weft_image_attach(weft_image_link *link);
WEFT_API void weft_image_detach(weft_image_link *link);

#endif
