/*
 * The GPU code of one executable or shared library, as weftcc writes it: a header, the table of
 * codes, the table of kernels, and then the bytes that their offsets name.
 */
#ifndef WEFT_BACKEND_GPU_IMAGE_H
#define WEFT_BACKEND_GPU_IMAGE_H

#include <weft/detail/descriptor.h>

typedef struct weft_image {
    uint64_t abi;
    uint32_t code_count, kernel_count;
} weft_image;

/* Every kernel, compiled for one target. */
typedef struct {
    char target[16];
    uint64_t offset;
} weft_image_code;

typedef struct {
    uint64_t unit;
    uint64_t name_offset, entry_offset;
    uint32_t items;                 /* that a thread runs as straight-line code */
    uint32_t threads, shared_bytes; /* of a group */
    uint32_t writes;                /* whether the body may write any memory but its own */
} weft_image_kernel;

static inline const weft_image_code *weft_image_codes(const weft_image *image) {
    return (const weft_image_code *)(image + 1);
}

static inline const weft_image_kernel *weft_image_kernels(const weft_image *image) {
    return (const weft_image_kernel *)(weft_image_codes(image) + image->code_count);
}

static inline const char *weft_image_at(const weft_image *image, uint64_t offset) {
    return (const char *)image + offset;
}

/* Each binary that has an image calls these as it is loaded and unloaded. */
typedef struct weft_image_link {
    const weft_image *image;
    struct weft_image_link *next;
} weft_image_link;

WEFT_API void weft_image_attach(weft_image_link *link);
WEFT_API void weft_image_detach(weft_image_link *link);

#endif
