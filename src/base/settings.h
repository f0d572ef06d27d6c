/* The environment variables that steer Weft, read at first use and again after weft_finalize. */
#ifndef WEFT_BASE_SETTINGS_H
#define WEFT_BASE_SETTINGS_H

#include <weft/detail/descriptor.h>

enum { WEFT_MOST_STACK_BYTES = 100 << 10, WEFT_MOST_SIM_DEVICES = 16 };

typedef struct {
    weft_backend backend; /* WEFT_PAR if unset */
    int device;           /* -1 if unset */
    int local_rank;
    weft_isa isa;
    bool sync;
    int stack_bytes; /* for a GPU thread's recursion */
    int sim_wave, sim_seed, sim_devices;
    bool omp_schedule_is_set;
} weft_settings;

/* Valid once weft_settings_load has succeeded. */
extern weft_settings weft_setting;

weft_status weft_settings_load(void);
void weft_settings_forget(void);

typedef struct {
    const char *text;
    int length; /* 0 if the variable is unset or blank */
} weft_trimmed;

weft_trimmed weft_setting_text(const char *variable);
bool weft_setting_is_off(weft_trimmed given);

/* Leaves *value alone if the variable is unset. */
weft_status weft_setting_number(const char *variable, int least, int most, int *value);

const char *weft_backend_name(weft_backend backend);

#endif
