#include "server/room.h"

#include "core/base/clock.h"
#include "core/base/pool.h"

enum {
    SMALL_UPLOAD = 64 << 10,
    SMALL_WORK = 8 << 20,
    MIB = 1 << 20,
    RETRY_NANOSECONDS = 5000000,
};

// Seconds in which no large claim is met, after which waiting for one is hopeless.
static const double STANDSTILL = 1;

static size_t large_share(size_t whole) {
    return whole - whole / 8;
}

void claim_set(struct claim *claim, size_t bytes) {
    claim->room->claimed += bytes - claim->bytes;
    claim->bytes = bytes;
}

static size_t work_ceiling(const struct claim *claim, size_t bytes) {
    const size_t memory = claim->room->memory;
    return bytes <= SMALL_WORK && !claim->is_long ? memory : large_share(memory);
}

static bool fits_under(const struct claim *claim, size_t bytes, size_t ceiling,
                       struct error *error) {
    const size_t needed = claim->beside + bytes;
    return needed <= ceiling ||
           error_set(error, ERROR_LIMIT,
                     "the request needs about %zu MiB of memory, and may have %zu of the limit of "
                     "%zu MiB; --max-memory-mib raises it",
                     needed / MIB + 1, ceiling / MIB, claim->room->memory / MIB);
}

bool claim_could_grow(const struct claim *claim, size_t bytes, struct error *error) {
    return fits_under(claim, bytes, work_ceiling(claim, bytes), error);
}

enum failure room_is_full(const struct room *room, struct error *error) {
    error_set(error, ERROR_MEMORY,
              "other requests leave too little of the limit of %zu MiB of memory; "
              "--max-memory-mib raises it",
              room->memory / MIB);
    return FAILURE_MEMORY_FULL;
}

static bool take_under(struct claim *claim, size_t bytes, size_t ceiling) {
    struct room *room = claim->room;
    if (bytes <= claim->bytes) {
        claim_set(claim, bytes);
        return true;
    }
    const size_t more = bytes - claim->bytes;
    for (size_t claimed = room->claimed; claimed + more <= ceiling;)
        if (atomic_compare_exchange_weak(&room->claimed, &claimed, claimed + more)) {
            claim->bytes = bytes;
            return true;
        }
    return false;
}

static enum failure claim_under(struct claim *claim, size_t bytes, size_t ceiling,
                                struct error *error) {
    if (!fits_under(claim, bytes, ceiling, error))
        return FAILURE_LIMIT;
    return take_under(claim, bytes, ceiling) ? FAILURE_NONE : room_is_full(claim->room, error);
}

enum failure claim_for_upload(struct claim *claim, size_t bytes, struct error *error) {
    const size_t memory = claim->room->memory;
    return claim_under(claim, bytes, bytes <= SMALL_UPLOAD ? memory : memory / 2, error);
}

enum failure claim_for_work(struct claim *claim, size_t bytes, struct error *error) {
    const enum failure failure = claim_under(claim, bytes, work_ceiling(claim, bytes), error);
    if (!failure && bytes > SMALL_WORK)
        claim->room->last_grant = clock_now();
    return failure;
}

bool claim_for_batch(struct claim *claim, size_t bytes, bool can_wait) {
    return take_under(claim, bytes, can_wait ? claim->room->memory / 2 : work_ceiling(claim, 0));
}

enum failure claim_in_turn(struct claim *claim, size_t bytes, const struct budget *budget,
                           struct error *error) {
    const struct budget patience = budget_share(budget, 0.5);
    enum failure failure = claim_for_work(claim, bytes, error);
    while (failure == FAILURE_MEMORY_FULL && clock_now() < claim->room->last_grant + STANDSTILL &&
           !budget_spent(&patience)) {
        pool_release_core();
        nanosleep(&(struct timespec){.tv_nsec = RETRY_NANOSECONDS}, NULL);
        pool_reclaim_core();
        failure = claim_for_work(claim, bytes, error);
    }
    return failure;
}

enum failure place_for_long_work(struct place *place, struct error *error) {
    struct room *room = place->room;
    const int most = (int)large_share(room->places);
    for (int taken = room->long_places; !place->is_long;) {
        if (taken >= most) {
            error_set(error, ERROR_LIMIT,
                      "the queue is at its limit of %d long requests; --max-queue raises it", most);
            return FAILURE_QUEUE_FULL;
        }
        if (atomic_compare_exchange_weak(&room->long_places, &taken, taken + 1) &&
            atomic_exchange(&place->is_long, true))
            room->long_places--; // another of its problems was first
    }
    return FAILURE_NONE;
}

void place_leave(struct place *place) {
    if (atomic_exchange(&place->is_long, false))
        place->room->long_places--;
}
