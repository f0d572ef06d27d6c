/*
 * Between PEs that share memory no operation is held back, in a session or outside one, so a
 * context is only its team's numbering.
 */
#include "shmem/teams.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct weft_shmem_context {
    weft_shmem_members members; /* what the handle points to; of size 0 once destroyed */
    weft_shmem_team *team;
    LIST_ENTRY(weft_shmem_context) link;
} context;

/* Kept for reuse and never freed, so that a stale handle gets an error. */
static LIST_HEAD(, weft_shmem_context) spares;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int create(weft_shmem_team *team, long options, shmem_ctx_t *handle) {
    *handle = SHMEM_CTX_INVALID;
    if (!team || options & ~(SHMEM_CTX_SERIALIZED | SHMEM_CTX_PRIVATE | SHMEM_CTX_NOSTORE))
        return -1;
    pthread_mutex_lock(&lock);
    context *made = LIST_FIRST(&spares);
    if (made) LIST_REMOVE(made, link);
    else made = malloc(sizeof *made);
    if (made) {
        *made = (context){.members = team->members, .team = team};
        LIST_INSERT_HEAD(&team->contexts, made, link);
        *handle = &made->members;
    }
    pthread_mutex_unlock(&lock);
    return made ? 0 : -1;
}

static void retire(context *old) {
    old->members.size = 0;
    LIST_REMOVE(old, link);
    LIST_INSERT_HEAD(&spares, old, link);
}

void weft_shmem_contexts_retire(weft_shmem_team *team) {
    pthread_mutex_lock(&lock);
    while (!LIST_EMPTY(&team->contexts)) retire(LIST_FIRST(&team->contexts));
    pthread_mutex_unlock(&lock);
}

/* NULL for the default context and the invalid one. */
static context *context_of(const char *call, shmem_ctx_t handle) {
    weft_shmem_require_init(call);
    if (handle == SHMEM_CTX_DEFAULT || handle == SHMEM_CTX_INVALID) return NULL;
    if (!handle->size) weft_shmem_refuse_pe(call, handle, 0);
    return (context *)handle;
}

int shmem_ctx_create(long options, shmem_ctx_t *ctx) {
    return create(weft_shmem_team_of(__func__, SHMEM_TEAM_WORLD), options, ctx);
}
PROFILED(shmem_ctx_create);

int shmem_team_create_ctx(shmem_team_t team, long options, shmem_ctx_t *ctx) {
    return create(weft_shmem_team_of(__func__, team), options, ctx);
}
PROFILED(shmem_team_create_ctx);

void shmem_ctx_destroy(shmem_ctx_t ctx) {
    context *old = context_of(__func__, ctx);
    if (ctx == SHMEM_CTX_DEFAULT)
        weft_shmem_die(__func__, "the default context cannot be destroyed");
    if (!old) return;
    weft_shmem_quiet(__func__);
    pthread_mutex_lock(&lock);
    retire(old);
    pthread_mutex_unlock(&lock);
}
PROFILED(shmem_ctx_destroy);

int shmem_ctx_get_team(shmem_ctx_t ctx, shmem_team_t *team) {
    const context *found = context_of(__func__, ctx);
    *team = found ? weft_shmem_handle_of(found->team) : ctx ? SHMEM_TEAM_WORLD : SHMEM_TEAM_INVALID;
    return ctx ? 0 : -1;
}
PROFILED(shmem_ctx_get_team);

void shmem_ctx_session_start(shmem_ctx_t ctx, long options,
                             const shmem_ctx_session_config_t *config, long config_mask) {
    (void)options, (void)config, (void)config_mask;
    context_of(__func__, ctx);
}
PROFILED(shmem_ctx_session_start);

void shmem_ctx_session_stop(shmem_ctx_t ctx) { context_of(__func__, ctx); }
PROFILED(shmem_ctx_session_stop);
