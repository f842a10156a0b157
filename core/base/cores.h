// How much of the machine the process may use.
#pragma once

enum { MAX_CORES = 1024 };

// Those it may run on, or fewer if it has a CPU quota.
int cores_usable(void);

// In bytes: what is installed, or less if its control group has a limit.
double memory_usable(void);

// The lowest quota, in cores or bytes, of a process's control groups and their ancestors, or
// INFINITY. `groups` is the text of /proc/self/cgroup, and `mount` is /sys/fs/cgroup.
double cores_quota(const char *groups, const char *mount);
double memory_quota(const char *groups, const char *mount);
