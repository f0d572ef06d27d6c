/* Errors. By default one prints its cause and cure, and ends the program with status 1. */
#ifndef WEFT_ERROR_H
#define WEFT_ERROR_H

#include <weft/detail/compiler.h>

typedef enum {
    WEFT_OK,
    WEFT_BAD_ARGUMENT,  /**< a size, pointer, range or policy that the call cannot take */
    WEFT_BAD_SETTING,   /**< a malformed WEFT_* environment variable */
    WEFT_UNAVAILABLE,   /**< this binary or machine lacks the back end, device or GPU code */
    WEFT_OUT_OF_MEMORY, /**< in any memory space */
    WEFT_DRIVER_ERROR,  /**< the vendor's driver refused a call */
    WEFT_DEVICE_FAULT,  /**< a kernel crashed; every later use of its device fails the same way */
} weft_status;

/** Runs on the thread whose call failed, and may call Weft. `message` lasts until it returns. */
typedef void (*weft_error_handler)(weft_status status, const char *message);

/**
 * Sends errors to `handler`, after which the failed call returns its status, or NULL. A failed call
 * that queued no work has changed nothing. NULL restores the default. Returns the previous handler.
 */
WEFT_API weft_error_handler weft_on_error(weft_error_handler handler);

#endif
