// Instances to draw, as the command line names them: `cluster:200`, or a whole benchmark.
#pragma once

#include "core/base/buffer.h"
#include "core/formats/sets.h"
#include "core/problem/distributions.h"
#include "tools/tour/engine.h"

struct task_set {
    enum distribution distribution;
    int n;
    char name[24]; // as in cluster-200
};

enum { MAX_TASKS = 26 }; // that one word can name

// For a command's help.
#define TASK_HELP                                                                                  \
    "A task is DISTRIBUTION:STOPS, such as cluster:200, or one of two benchmarks.\n"               \
    "\nDistributions:\n"                                                                           \
    "  uniform, cluster, mixed, explosion, expansion, rotation\n"                                  \
    "                           GL-POMO's points, in the unit square\n"                            \
    "  gaussian, cluster10      ML4CO-Bench-101's points\n"                                        \
    "  board                    Rows and grids, as on a circuit board\n"                           \
    "  atsp                     Shortest paths over random one-way costs\n"                        \
    "  atsp-hcp, atsp-sat       Costs 0 and 1, which hide a tour of length 0\n"                    \
    "\nBenchmarks:\n"                                                                              \
    "  gl-pomo                  The 24 tasks of the GL-POMO paper\n"                               \
    "  ml4co-bench              The 26 drawn TSP and ATSP sets of ML4CO-Bench-101\n"

// Whether a word has the form of a task or is a benchmark's name.
bool is_task(const char *word);

// Returns how many tasks the word names, or 0 after an error.
int tasks_parse(const char *word, struct task_set tasks[MAX_TASKS], struct error *error);

// An instance depends on the task, the seed and its index, and on nothing else. It has a tour only
// if its distribution hides one.
bool task_draw(const struct task_set *task, int seed, int index, struct arena *arena,
               struct set_entry *entry, struct error *error);

// How to find a reference tour.
struct referee {
    const char *effort; // or "none"
    int limit_ms;
};

// Gives a tour to an entry that has none. Fails after Ctrl-C.
bool referee_label(const struct referee *referee, struct engine *engine, struct arena *arena,
                   struct set_entry *entry, struct error *error);

// A round trip over points or a matrix, as the body of a request.
void instance_write_json(struct buffer *out, const struct instance *instance);
