#include "weftcc/path.h"
#include "common/tool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *suffix_of(const char *path) {
    const char *dot = strrchr(base_name(path), '.');
    return dot ? dot : path + strlen(path);
}

const char *with_suffix(const char *path, const char *suffix) {
    return text_of("%.*s%s", (int)(suffix_of(path) - path), path, suffix);
}

bool is_regular_file(const char *path) {
    struct stat file;
    return !stat(path, &file) && S_ISREG(file.st_mode);
}

bool is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return !stat(one, &a) && !stat(other, &b) && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

const char *find_program(const char *name) {
    const char *folders = getenv("PATH");
    if (!folders || strchr(name, '/')) return name;
    for (char *rest = text_of("%s", folders); rest;) {
        const char *folder = strsep(&rest, ":");
        const char *path = text_of("%s/%s", *folder ? folder : ".", name);
        if (access(path, X_OK) == 0) return path;
    }
    return name;
}
