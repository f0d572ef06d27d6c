#include "base/settings.h"
#include "base/error.h"

#include <ctype.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

weft_settings weft_setting;
static atomic_bool loaded;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct {
    const char *word;
    int value;
} choice;

static const choice backends[] = {
    {"seq", WEFT_SEQ}, {"serial", WEFT_SERIAL}, {"openmp", WEFT_OPENMP}, {"cuda", WEFT_CUDA},
    {"hip", WEFT_HIP}, {"sim", WEFT_SIM},       {"auto", WEFT_PAR},      {NULL, 0}};
static const choice isas[] = {
    {"plain", WEFT_ISA_PLAIN}, {"avx2", WEFT_ISA_VECTOR}, {"avx512", WEFT_ISA_AVX512}, {NULL, 0}};
static const choice waves[] = {{"32", 32}, {"64", 64}, {NULL, 0}};
static const choice switches[] = {{"1", 1},   {"on", 1},    {"true", 1}, {"yes", 1}, {"0", 0},
                                  {"off", 0}, {"false", 0}, {"no", 0},   {NULL, 0}};

static const char *const local_rank_variables[] = {
    "WEFT_PE",           "OMPI_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",   "MV2_COMM_WORLD_LOCAL_RANK",
    "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID",
    "SLURM_LOCALID"};

const char *weft_backend_name(weft_backend backend) {
    for (const choice *c = backends; c->word; c++)
        if (c->value == (int)backend) return c->word;
    return "hot";
}

weft_trimmed weft_setting_text(const char *variable) {
    const char *text = getenv(variable);
    if (!text) return (weft_trimmed){"", 0};
    while (isspace((unsigned char)*text)) text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1])) length--;
    return (weft_trimmed){text, (int)length};
}

static const choice *find_choice(weft_trimmed given, const choice *choices) {
    for (const choice *c = choices; c->word; c++)
        if (!strncasecmp(given.text, c->word, (size_t)given.length) && !c->word[given.length])
            return c;
    return NULL;
}

/* Like weft_setting_number, leaves *value alone if the variable is unset. */
static weft_status read_choice(const char *variable, const choice *choices, int *value) {
    weft_trimmed given = weft_setting_text(variable);
    if (!given.length) return WEFT_OK;
    const choice *found = find_choice(given, choices);
    if (found) {
        *value = found->value;
        return WEFT_OK;
    }
    weft_error_set("%s=\"%.*s\" is unknown; unset it, or use one of:", variable, given.length,
                   given.text);
    for (const choice *c = choices; c->word; c++)
        weft_error_append(" %s%s", c->word, c[1].word ? "," : "");
    return WEFT_BAD_SETTING;
}

weft_status weft_setting_number(const char *variable, int least, int most, int *value) {
    weft_trimmed given = weft_setting_text(variable);
    if (!given.length) return WEFT_OK;
    char *end;
    long long number = strtoll(given.text, &end, 10);
    if (end == given.text + given.length && number >= least && number <= most) {
        *value = (int)number;
        return WEFT_OK;
    }
    weft_error_set("%s=\"%.*s\" is malformed; unset it, or use a whole number from %d", variable,
                   given.length, given.text, least);
    if (most < INT_MAX) weft_error_append(" to %d", most);
    return WEFT_BAD_SETTING;
}

bool weft_setting_is_off(weft_trimmed given) {
    const choice *found = find_choice(given, switches);
    return found && !found->value;
}

static weft_isa best_isa(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2"))
        return WEFT_ISA_PLAIN;
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw"))
        return WEFT_ISA_AVX512;
#endif
    return WEFT_ISA_VECTOR;
}

static weft_status read_all(void) {
    const int best = (int)best_isa();
    int backend = WEFT_PAR, isa = best, sync = 0, rank = -1;
    weft_settings s = {
        .device = -1, .stack_bytes = 16 << 10, .sim_wave = 32, .sim_seed = 1, .sim_devices = 1};
    weft_status status = read_choice("WEFT_BACKEND", backends, &backend);
    if (!status) status = weft_setting_number("WEFT_DEVICE", 0, INT_MAX, &s.device);
    if (!status) status = read_choice("WEFT_CPU_ISA", isas, &isa);
    if (!status) status = read_choice("WEFT_SYNC", switches, &sync);
    if (!status)
        status =
            weft_setting_number("WEFT_STACK_BYTES", 1 << 10, WEFT_MOST_STACK_BYTES, &s.stack_bytes);
    if (!status) status = read_choice("WEFT_SIM_WAVE", waves, &s.sim_wave);
    if (!status) status = weft_setting_number("WEFT_SIM_SEED", 0, INT_MAX, &s.sim_seed);
    if (!status)
        status = weft_setting_number("WEFT_SIM_DEVICES", 1, WEFT_MOST_SIM_DEVICES, &s.sim_devices);
    const size_t launchers = sizeof local_rank_variables / sizeof *local_rank_variables;
    for (size_t k = 0; k < launchers && !status && rank < 0; k++)
        status = weft_setting_number(local_rank_variables[k], 0, INT_MAX, &rank);
    if (status) return status;
    s.backend = (weft_backend)backend;
    s.local_rank = rank < 0 ? 0 : rank;
    s.isa = (weft_isa)(isa < best ? isa : best);
    s.sync = sync;
    s.omp_schedule_is_set = weft_setting_text("OMP_SCHEDULE").length > 0;
    weft_setting = s;
    return WEFT_OK;
}

weft_status weft_settings_load(void) {
    if (atomic_load_explicit(&loaded, memory_order_acquire)) return WEFT_OK;
    pthread_mutex_lock(&lock);
    weft_status status = loaded ? WEFT_OK : read_all();
    loaded = !status;
    pthread_mutex_unlock(&lock);
    return status;
}

void weft_settings_forget(void) { loaded = false; }
