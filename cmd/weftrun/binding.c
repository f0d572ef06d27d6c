#include "weftrun/binding.h"
#include "base/arithmetic.h"
#include "transport/job.h"

#include <err.h>
#include <hwloc.h>
#include <limits.h>

static hwloc_topology_t machine;
static hwloc_cpuset_t shares[WEFT_SHMEM_MOST_PES]; /* NULL for a PE that is not bound */

/* hwloc's plug-ins look for GPUs and displays, which takes longer than a short job. */
static int init_without_plugins(void) {
    static const char variable[] = "HWLOC_PLUGINS_PATH";
    const bool is_set = getenv(variable);
    setenv(variable, "", false);
    const int outcome = hwloc_topology_init(&machine);
    if (!is_set) unsetenv(variable);
    return outcome;
}

static void load_machine(void) {
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
    if (!allowed || init_without_plugins() ||
        hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) ||
        hwloc_topology_load(machine) ||
        hwloc_get_cpubind(machine, allowed, HWLOC_CPUBIND_PROCESS) ||
        hwloc_topology_restrict(machine, allowed, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS))
        err(EXIT_FAILURE, "cannot read this machine's layout");
    hwloc_bitmap_free(allowed);
}

/* Neighbours in hwloc's order share caches. hwloc_distrib could give two PEs one core. */
static void share_out(int depth, int n_pes) {
    const int count = (int)hwloc_get_nbobjs_by_depth(machine, depth);
    for (int k = 0; k < count; k++) {
        hwloc_cpuset_t *share = &shares[k * n_pes / count];
        if (!*share) *share = hwloc_bitmap_alloc();
        if (!*share || hwloc_bitmap_or(*share, *share,
                                       hwloc_get_obj_by_depth(machine, depth, (unsigned)k)->cpuset))
            err(EXIT_FAILURE, "cannot share out the processors");
    }
}

static void report(int pe) {
    char list[1024] = "any";
    if (shares[pe]) hwloc_bitmap_list_snprintf(list, sizeof list, shares[pe]);
    warnx("PE %d runs on processors: %s", pe, list);
}

placement place_pes(const options *chosen) {
    load_machine();
    const int core_depth = hwloc_get_type_or_below_depth(machine, HWLOC_OBJ_CORE),
              thread_depth = hwloc_get_type_depth(machine, HWLOC_OBJ_PU),
              cores = (int)hwloc_get_nbobjs_by_depth(machine, core_depth);
    const int usual = (int)weft_max(1, weft_min(cores, WEFT_SHMEM_MOST_PES));
    const placement place = {chosen->n_pes ? chosen->n_pes : usual,
                             (int)hwloc_get_nbobjs_by_depth(machine, thread_depth)};
    if (chosen->binds && place.n_pes <= place.processors)
        share_out(place.n_pes <= cores ? core_depth : thread_depth, place.n_pes);
    for (int pe = 0; chosen->reports_bindings && pe < place.n_pes; pe++) report(pe);
    if (!shares[0]) { /* OpenMP would give every PE a thread for every processor */
        char threads[16];
        sprintf(threads, "%d", (int)weft_max(1, place.processors / weft_max(1, place.n_pes)));
        setenv("OMP_NUM_THREADS", threads, false);
    }
    return place;
}

void bind_pe(int pe) {
    if (shares[pe] && hwloc_set_cpubind(machine, shares[pe], HWLOC_CPUBIND_THREAD))
        warn("cannot bind PE %d", pe);
}
