/* The environment variables of OpenSHMEM. */
#include "base/settings.h"
#include "shmem/state.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

weft_shmem_settings weft_shmem_setting;

typedef struct {
    char name[32];
    weft_trimmed value;
} variable;

/* SMA_ is the deprecated prefix. */
static variable find(const char *stem) {
    variable found;
    for (int is_old = 0; is_old < 2; is_old++) {
        snprintf(found.name, sizeof found.name, "%s_%s", is_old ? "SMA" : "SHMEM", stem);
        found.value = weft_setting_text(found.name);
        if (found.value.length) break;
    }
    return found;
}

/* The specification takes any value for "on", but nobody means that by 0. */
static bool is_on(const char *stem) {
    const weft_trimmed value = find(stem).value;
    return value.length && !weft_setting_is_off(value);
}

static size_t read_size(const char *call) {
    static const char multipliers[] = "kmgt";
    const variable size = find("SYMMETRIC_SIZE");
    if (!size.value.length) return SIZE_MAX;
    const locale_t with_point = newlocale(LC_ALL_MASK, "C", NULL);
    char *rest;
    const long double number = strtold_l(size.value.text, &rest, with_point);
    const bool has_number = rest != size.value.text && isfinite(number) && number >= 0;
    while (isspace((unsigned char)*rest)) rest++;
    const char *multiplier =
        *rest ? strchr(multipliers, tolower_l((unsigned char)*rest, with_point)) : NULL;
    freelocale(with_point);
    if (!has_number || (*rest && !multiplier))
        weft_shmem_die(
            call, "%s=\"%.*s\" is malformed; unset it, or use a size such as 4096, 20m or 1.5G",
            size.name, size.value.length, size.value.text);
    const long double bytes =
        ceill(ldexpl(number, multiplier ? 10 * (int)(multiplier - multipliers + 1) : 0));
    return bytes < (long double)SIZE_MAX ? (size_t)bytes : SIZE_MAX;
}

static void print_info(void) {
    char limit[32] = "no limit";
    if (weft_shmem_setting.heap_limit < SIZE_MAX)
        snprintf(limit, sizeof limit, "%zu bytes", weft_shmem_setting.heap_limit);
    printf("  SHMEM_VERSION         prints the version at the start\n"
           "  SHMEM_INFO            prints this text\n"
           "  SHMEM_SYMMETRIC_SIZE  limits each PE's heap, as in 20m or 1.5G; now %s\n"
           "  SHMEM_DEBUG           checks collectives, and reports long waits; now %s\n",
           limit, weft_shmem_setting.is_debugging ? "on" : "off");
}

void weft_shmem_read_settings(const char *call) {
    weft_shmem_setting = (weft_shmem_settings){read_size(call), is_on("DEBUG")};
    if (weft_node.pe != 0 || !(is_on("VERSION") || is_on("INFO"))) return;
    printf("%s, OpenSHMEM %d.%d\n", SHMEM_VENDOR_STRING, SHMEM_MAJOR_VERSION, SHMEM_MINOR_VERSION);
    if (is_on("INFO")) print_info();
}
