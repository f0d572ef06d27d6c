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

static const choice backends[] = {{"seq", WEFT_SEQ},       {"serial", WEFT_SERIAL},
                                  {"openmp", WEFT_OPENMP}, {"cuda", WEFT_CUDA},
                                  {"auto", WEFT_PAR},      {NULL, 0}};
static const choice isas[] = {
    {"plain", WEFT_ISA_PLAIN}, {"avx2", WEFT_ISA_VECTOR}, {"avx512", WEFT_ISA_AVX512}, {NULL, 0}};
static const choice switches[] = {{"1", 1},   {"on", 1},    {"true", 1}, {"yes", 1}, {"0", 0},
                                  {"off", 0}, {"false", 0}, {"no", 0},   {NULL, 0}};

static const char *const local_rank_variables[] = {
    "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",    "MV2_COMM_WORLD_LOCAL_RANK",
    "PALS_LOCAL_RANKID",          "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"};

const char *weft_backend_name(weft_backend backend) {
    for (const choice *c = backends; c->word; c++)
        if (c->value == (int)backend) return c->word;
    return "hot";
}

typedef struct {
    const char *text;
    int length; /* 0 if the variable is unset or blank */
} trimmed;

static trimmed lookup(const char *variable) {
    const char *text = getenv(variable);
    if (!text) return (trimmed){"", 0};
    while (isspace((unsigned char)*text)) text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1])) length--;
    return (trimmed){text, (int)length};
}

/* Like read_index, leaves *value alone if the variable is unset. */
static weft_status read_choice(const char *variable, const choice *choices, int *value) {
    trimmed given = lookup(variable);
    if (!given.length) return WEFT_OK;
    for (const choice *c = choices; c->word; c++)
        if (!strncasecmp(given.text, c->word, (size_t)given.length) && !c->word[given.length]) {
            *value = c->value;
            return WEFT_OK;
        }
    weft_error_set("%s=\"%.*s\" is unknown; unset it, or use one of:", variable, given.length,
                   given.text);
    for (const choice *c = choices; c->word; c++)
        weft_error_append(" %s%s", c->word, c[1].word ? "," : "");
    return WEFT_BAD_SETTING;
}

static weft_status read_index(const char *variable, int *value) {
    trimmed given = lookup(variable);
    if (!given.length) return WEFT_OK;
    char *end;
    long long number = strtoll(given.text, &end, 10);
    if (end != given.text + given.length || number < 0 || number > INT_MAX)
        return weft_fail(WEFT_BAD_SETTING,
                         "%s=\"%.*s\" is malformed; unset it, or use a whole number from 0",
                         variable, given.length, given.text);
    *value = (int)number;
    return WEFT_OK;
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
    int backend = WEFT_PAR, device = -1, isa = best, sync = 0, rank = -1;
    weft_status status = read_choice("WEFT_BACKEND", backends, &backend);
    if (!status) status = read_index("WEFT_DEVICE", &device);
    if (!status) status = read_choice("WEFT_CPU_ISA", isas, &isa);
    if (!status) status = read_choice("WEFT_SYNC", switches, &sync);
    const size_t launchers = sizeof local_rank_variables / sizeof *local_rank_variables;
    for (size_t k = 0; k < launchers && !status && rank < 0; k++)
        status = read_index(local_rank_variables[k], &rank);
    if (status) return status;
    weft_setting = (weft_settings){.backend = (weft_backend)backend,
                                   .device = device,
                                   .local_rank = rank < 0 ? 0 : rank,
                                   .isa = (weft_isa)(isa < best ? isa : best),
                                   .sync = sync,
                                   .omp_schedule_is_set = lookup("OMP_SCHEDULE").length > 0};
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
