#include "core/base/cores.h"

#include "core/base/file.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// "" if there is no such file.
static const char *read_text(const char *folder, const char *name, struct arena *arena) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    size_t size = 0;
    struct error error;
    const char *text = file_read(path, 1 << 16, arena, &size, &error);
    return text ? text : "";
}

// A controller's limit in one group's folder, or INFINITY.
typedef double limit_fn(const char *folder, bool version_2, struct arena *arena);

// Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. No quota is "max" or -1.
static double cpu_limit(const char *folder, bool version_2, struct arena *arena) {
    char *rest = NULL;
    double quota =
        strtod(read_text(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", arena), &rest);
    double period = strtod(version_2 ? rest : read_text(folder, "cpu.cfs_period_us", arena), NULL);
    return quota > 0 && period > 0 ? quota / period : INFINITY;
}

static double memory_limit(const char *folder, bool version_2, struct arena *arena) {
    double bytes =
        strtod(read_text(folder, version_2 ? "memory.max" : "memory.limit_in_bytes", arena), NULL);
    return bytes > 0 ? bytes : INFINITY;
}

// A container may be told its group's path on the host and yet see only the group, at the top.
static double inherited_limit(const char *mount, const char *controller, const char *group,
                              limit_fn *own_limit, struct arena *arena) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s%s/", mount, *controller ? "/" : "", controller, group);
    double limit = INFINITY;
    for (char *slash; (slash = strrchr(folder, '/')) && slash >= folder + strlen(mount);) {
        *slash = '\0';
        limit = fmin(limit, own_limit(folder, !*controller, arena));
    }
    return limit;
}

static double lowest_limit(const char *groups, const char *mount, const char *controller,
                           limit_fn *own_limit) {
    struct arena arena = {0};
    double limit = INFINITY;
    for (char *lines = arena_print(&arena, "%s", groups); lines;) {
        char *line = strsep(&lines, "\n"); // NUMBER:CONTROLLERS:GROUP; version 2 names none
        strsep(&line, ":");
        for (char *names = strsep(&line, ":"); line && names;) {
            const char *name = strsep(&names, ",");
            if (!*name || strcmp(name, controller) == 0)
                limit = fmin(limit, inherited_limit(mount, name, line, own_limit, &arena));
        }
    }
    arena_free(&arena);
    return limit;
}

double cores_quota(const char *groups, const char *mount) {
    return lowest_limit(groups, mount, "cpu", cpu_limit);
}

double memory_quota(const char *groups, const char *mount) {
    return lowest_limit(groups, mount, "memory", memory_limit);
}

static double own_quota(double (*quota_of)(const char *groups, const char *mount)) {
    struct arena arena = {0};
    double quota = quota_of(read_text("/proc/self", "cgroup", &arena), "/sys/fs/cgroup");
    arena_free(&arena);
    return quota;
}

double memory_usable(void) {
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return fmin(installed, own_quota(memory_quota));
}

int cores_usable(void) {
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmin((double)cores, ceil(own_quota(cores_quota)));
}
