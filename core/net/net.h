// The network on a device: views in, tours out.
#pragma once

#include "core/base/pool.h"
#include "core/net/rollouts.h"
#include "core/ops/ops.h"

struct net;
struct weights;

enum { LONG_VIEW_CITIES = 400 };

// On a device with `batch_rows`, a view takes tens of milliseconds if it has more cities than that,
// or is not plain. It should share its batch only with views of the same instance, whose budget can
// then end it.
bool net_runs_long(const struct rollouts *rollouts);

// Copies the weights to the device, which must outlive the net. On a device with `batch_rows`, it
// also reserves the memory for full batches.
struct net *net_open(const struct weights *weights, struct device *device, struct error *error);
void net_close(struct net *net);

// Runs a batch of views of any sizes and fills in their results. A view whose budget is spent ends
// early. A batch that finds too little memory is run in parts, and fails only in a view that does
// not fit alone.
//
// `done`, if not NULL, is called on some thread as soon as task `index` has ended, and that
// task is not touched again. Any number of threads may be in this function at once.
void net_roll_out(struct net *net, struct pool *pool, const struct view_task *tasks, int count,
                  void (*done)(void *context, int index), void *context);

// The same for all the views of one instance.
void net_roll_out_all(struct net *net, struct pool *pool, struct rollouts *rollouts);
