/* For inline code that finds a mistake, and may be running in a kernel. */
#ifndef WEFT_DETAIL_FAILURE_H
#define WEFT_DETAIL_FAILURE_H

#include <weft/error.h>

/*
 * WEFT_REFUSE reports a bad argument like any call, and WEFT_STOP one that leaves no way to go on.
 * On a GPU both are faults. WEFT_LABEL_FORMAT prints WEFT_LABEL_OF an address.
 */
#ifdef WEFT_DEVICE_PASS
void weft_gpu_failure_printf(const char *format, ...);
#define WEFT_REFUSE(format, ...) \
    (weft_gpu_failure_printf("weft: " format "\n", __VA_ARGS__), __builtin_trap())
#define WEFT_STOP WEFT_REFUSE
#define WEFT_LABEL_FORMAT "%k"
#define WEFT_LABEL_OF(pointer) (pointer)
#else
WEFT_API __attribute__((cold, format(printf, 1, 2))) void weft_refuse(const char *format, ...);
WEFT_API __attribute__((cold)) const char *weft_label_of(const void *pointer);
#define WEFT_REFUSE weft_refuse
#define WEFT_STOP(...) (weft_refuse(__VA_ARGS__), __builtin_abort())
#define WEFT_LABEL_FORMAT "%s"
#define WEFT_LABEL_OF weft_label_of
#endif

#endif
