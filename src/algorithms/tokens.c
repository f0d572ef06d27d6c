#include "base/error.h"
#include "base/league.h"
#include "core/site.h"

#include <omp.h>
#include <weft/tokens.h>

enum { WORDS_IN_CACHE_LINE = 16 };

uint32_t weft_cpu_seat(uint32_t per_processor) {
    return (uint32_t)omp_get_thread_num() * per_processor;
}

/* A CPU thread runs a whole team at once. A GPU's teams take the places of other threads. */
static weft_tokens sized_for(weft_site site, int team_size) {
    if (!site.queue) {
        const int threads = weft_threads_at(site);
        return (weft_tokens){threads * team_size, team_size, WORDS_IN_CACHE_LINE, NULL};
    }
    const weft_device_facts *facts = weft_gpu_facts_of(weft_gpu_device_of(site.queue));
    return (weft_tokens){facts->processors * facts->threads_per_processor,
                         facts->threads_per_processor, 1, NULL};
}

weft_tokens weft_tokens_new(weft_policy policy, int team_size) {
    const weft_tokens none = {.count = 0};
    weft_site site;
    const weft_status status =
        team_size >= 1 && team_size <= WEFT_MOST_TEAM_THREADS
            ? weft_resolve(&policy, &site)
            : weft_fail(WEFT_BAD_ARGUMENT, "a team has from 1 to %d threads, not %d",
                        WEFT_MOST_TEAM_THREADS, team_size);
    if (status) {
        weft_error_prepend("cannot make tokens: ");
        weft_report(status);
        return none;
    }
    weft_tokens tokens = sized_for(site, team_size);
    tokens.taken = weft_alloc_array(policy, "tokens", (int64_t)tokens.count * tokens.spacing,
                                    sizeof *tokens.taken);
    return tokens.taken ? tokens : none;
}

weft_status weft_tokens_free(weft_tokens tokens) { return weft_free(tokens.taken); }
