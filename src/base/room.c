#include "base/room.h"
#include "base/arithmetic.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* The number that follows `key` at the start of a line. */
static int64_t figure(const char *folder, const char *name, const char *key, int64_t otherwise) {
    FILE *file = open_in(folder, name);
    if (!file) return otherwise;
    int64_t value = otherwise;
    for (char line[256]; fgets(line, sizeof line, file);) {
        if (strncmp(line, key, strlen(key)) != 0) continue;
        const char *digits = line + strlen(key) + strspn(line + strlen(key), " ");
        if (isdigit((unsigned char)*digits)) value = strtoll(digits, NULL, 10);
        break;
    }
    fclose(file);
    return value;
}

typedef struct {
    const char *mark; /* in /proc/self/cgroup, before the group's path */
    const char *mount, *limit, *usage, *caches[2];
} hierarchy;

static const hierarchy hierarchies[] = {
    {"0::", "", "memory.max", "memory.current", {"active_file ", "inactive_file "}},
    {":memory:",
     "/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_active_file ", "total_inactive_file "}}};

static int64_t room_in_group(const hierarchy *kind, const char *folder) {
    const int64_t limit = figure(folder, kind->limit, "", INT64_MAX);
    if (limit > INT64_MAX / 2) return INT64_MAX;
    int64_t room = limit - figure(folder, kind->usage, "", 0);
    for (int k = 0; k < 2; k++) room += figure(folder, "memory.stat", kind->caches[k], 0);
    return room;
}

/* A container sees its own group at the top, and a batch job's limit is often on a parent. */
static int64_t room_along(const char *root, const hierarchy *kind, const char *group) {
    int64_t room = INT64_MAX;
    for (int length = (int)strcspn(group, "\n"); length >= 0; length--) {
        if (group[length] != '/' && group[length] != '\n') continue;
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%.*s", root, kind->mount, length, group);
        room = weft_min(room, room_in_group(kind, folder));
    }
    return room;
}

int64_t weft_memory_room(const char *root) {
    int64_t room = 1024 * (figure(root, "proc/meminfo", "MemAvailable:", INT64_MAX >> 12) +
                           figure(root, "proc/meminfo", "SwapFree:", 0));
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups) return room;
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);)
        for (const hierarchy *kind = hierarchies; kind < hierarchies + 2; kind++) {
            const char *mark = strstr(line, kind->mark);
            if (mark) room = weft_min(room, room_along(root, kind, mark + strlen(kind->mark)));
        }
    fclose(groups);
    return weft_max(room, 0);
}
