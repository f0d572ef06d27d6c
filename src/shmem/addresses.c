/* Which addresses are symmetric, and where they lie in other PEs. */
#include "shmem/teams.h"
#include "transport/statics.h"

static const weft_shmem_region *region_of(const void *address) {
    const weft_shmem_map *map = &weft_node_map;
    return weft_shmem_holds(&map->heap, address, 1)      ? &map->heap
           : weft_shmem_holds(&map->statics, address, 1) ? &map->statics
                                                         : NULL;
}

char *weft_shmem_locate_slowly(const char *call, int pe, const void *address, size_t bytes,
                               int is_written) {
    const bool is_constant = weft_statics_are_constant(address, bytes);
    if (!bytes || (is_constant && !is_written)) return (char *)address;
    if (is_constant) weft_shmem_die(call, "%p is a constant, and cannot be written", address);
    const weft_shmem_region *region = region_of(address);
    if (region)
        weft_shmem_die(call, "%zu bytes at %p reach past the end of the %s, in PE %d", bytes,
                       address,
                       region == &weft_node_map.heap ? "symmetric heap" : "static variables", pe);
    weft_shmem_die(call,
                   "%p is not symmetric; use memory from shmem_malloc, or a global or static "
                   "variable of the executable",
                   address);
}

int64_t weft_shmem_identity(const void *address) {
    const weft_shmem_region *region = region_of(address);
    if (!region) return -1;
    const int64_t offset = (int64_t)((uintptr_t)address - region->start);
    return region == &weft_node_map.heap ? offset : offset - (int64_t)region->bytes - 1;
}

const char *weft_shmem_address_of(int64_t identity, const void *constant) {
    if (identity >= 0) return weft_node_map.heap.in_pe[weft_node.pe] + identity;
    const weft_shmem_region *statics = &weft_node_map.statics;
    return identity == -1 ? constant
                          : statics->in_pe[weft_node.pe] + (identity + (int64_t)statics->bytes + 1);
}

static bool is_pe(int pe) { return pe >= 0 && pe < weft_node_map.n_pes; }

static void *pointer_into(int pe, const void *address) {
    if (!is_pe(pe)) return NULL;
    const weft_shmem_region *region = region_of(address);
    if (region) return weft_shmem_translate(region, address, pe);
    return weft_statics_are_constant(address, 1) ? (void *)address : NULL;
}

int shmem_pe_accessible(int pe) {
    weft_shmem_require_init(__func__);
    return is_pe(pe);
}
PROFILED(shmem_pe_accessible);

int shmem_addr_accessible(const void *addr, int pe) {
    weft_shmem_require_init(__func__);
    return pointer_into(pe, addr) != NULL;
}
PROFILED(shmem_addr_accessible);

void *shmem_ptr(const void *dest, int pe) {
    weft_shmem_require_init(__func__);
    return pointer_into(pe, dest);
}
PROFILED(shmem_ptr);

void *shmem_team_ptr(shmem_team_t team, const void *dest, int pe) {
    const weft_shmem_team *found = weft_shmem_team_of(__func__, team);
    return found ? pointer_into(weft_shmem_member(found->members, pe), dest) : NULL;
}
PROFILED(shmem_team_ptr);
