// The room that requests share: memory, and places in the queue. An eighth of each is kept for
// small requests. Any thread may call these functions.
//
// Those that return a failure give its detail in `error`.
#pragma once

#include "core/base/budget.h"
#include "proto/failure.h"

#include <stdatomic.h>

// The caller sets the first two fields and zeroes the others.
struct room {
    size_t memory;
    int places;

    atomic_size_t claimed;
    _Atomic double last_grant; // of a large claim for work, on clock_now()
    atomic_int long_places;    // taken by requests that are not small
};

// Memory that is set aside for one owner. It starts as {.room = room}.
struct claim {
    struct room *room;
    bool is_long;  // it gets none of what is kept for small requests, however little it asks
    size_t beside; // what its request holds in other claims, which no waiting will free
    size_t bytes;
};

// Whether a claim for work could have this size if there were no other requests.
bool claim_could_grow(const struct claim *claim, size_t bytes, struct error *error);

// The refusal for one that could.
enum failure room_is_full(const struct room *room, struct error *error);

// These change the size of a claim. Uploads get only half of the memory, so that there is some to
// work on them with.
enum failure claim_for_upload(struct claim *claim, size_t bytes, struct error *error);
enum failure claim_for_work(struct claim *claim, size_t bytes, struct error *error);

// For rollouts, which take more on more cores, however small their requests are. One that can wait
// for another batch to end gets only half of the memory, so that the searches after it have some.
bool claim_for_batch(struct claim *claim, size_t bytes, bool can_wait);

// As claim_for_work(), on the pool. While others' claims are being met, it waits for its turn, for
// up to half of the budget.
enum failure claim_in_turn(struct claim *claim, size_t bytes, const struct budget *budget,
                           struct error *error);

// Whatever room there is: for memory that is already in use, or for 0.
void claim_set(struct claim *claim, size_t bytes);

// A request's place in the queue, which its problems share. It starts as {.room = room}.
struct place {
    struct room *room;
    atomic_bool is_long;
};

enum failure place_for_long_work(struct place *place, struct error *error);
void place_leave(struct place *place);
