#include "core/base/pool.h"

#include "core/base/clock.h"
#include "core/base/macros.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

// Seconds that a task keeps its core while others wait.
static const double SLICE = 0.005;

// A lane's threads beyond one to a core: for the tasks that begin in it, and with those that move
// into it.
enum { SPARE_THREADS = 32, MOST_SPARE_THREADS = 256 };

static const struct {
    double seconds; // the longest task that it is meant for
    double price;   // of a second on a core; busy lanes are kept level in what they have paid
} LANE_TERMS[LANES] = {{0.06, 1}, {5, 4}, {INFINITY, 8}};

static const double OVERSTAY = 4; // times a lane's seconds, after which a task moves on
static const double CREDIT = 0.1; // the most that a lane saves up while it is idle

struct worker {
    struct pool *pool;
    pthread_t thread;
    pthread_cond_t wake;
    struct task *task;   // handed over by dispatch()
    struct worker *next; // among the idle or the parked
    bool parked;
    enum lane lane;
    double turn_began, used; // seconds on a core, by this task
    int releases;
    _Atomic double *pulse;
};

// What is in a lane.
struct traffic {
    struct task *waiting, **waiting_end;
    struct worker *parked; // a queue
    double last_unparked;
    int under_way;
    double paid;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t drained;
    int cores;
    int running;    // threads that hold a core
    int unfinished; // tasks waiting or under way
    struct traffic lanes[LANES];
    double level;        // the most that a lane had paid when it was chosen
    struct worker *idle; // a stack, so that the thread with the warmest cache goes first
    bool closing;
    int threads;
    struct worker workers[]; // [LANES * (cores + MOST_SPARE_THREADS)]
};

static _Thread_local struct worker *self;

static void *work(void *context);

// Adds an idle thread. Returns 0 or an errno value.
static int spawn(struct pool *pool) {
    struct worker *worker = &pool->workers[pool->threads];
    *worker = (struct worker){.pool = pool, .next = pool->idle};
    clock_condition_init(&worker->wake);

    // Signals are for the program's own threads.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&worker->thread, NULL, work, worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failure) {
        pool->idle = worker;
        pool->threads++;
    }
    return failure;
}

enum lane lane_for(double seconds) {
    enum lane lane = LANE_SHORT;
    while (seconds > LANE_TERMS[lane].seconds)
        lane++;
    return lane;
}

static bool can_begin_task(struct pool *pool, const struct traffic *lane) {
    return lane->waiting && lane->under_way < pool->cores + SPARE_THREADS &&
           (pool->idle || spawn(pool) == 0);
}

static void link_task(struct traffic *lane, struct task **link, struct task *task) {
    task->next = *link;
    *link = task;
    if (!task->next)
        lane->waiting_end = &task->next;
}

static struct task *unlink_task(struct traffic *lane, struct task **link) {
    struct task *task = *link;
    *link = task->next;
    if (!*link)
        lane->waiting_end = link;
    return task;
}

static struct traffic *choose_lane(struct pool *pool) {
    struct traffic *chosen = NULL;
    for (struct traffic *lane = pool->lanes; lane < pool->lanes + LANES; lane++) {
        lane->paid = MAX(lane->paid, pool->level - CREDIT);
        if ((!chosen || lane->paid < chosen->paid) && (lane->parked || can_begin_task(pool, lane)))
            chosen = lane;
    }
    if (chosen)
        pool->level = MAX(pool->level, chosen->paid);
    return chosen;
}

// New tasks go first, as most are short, but parked ones get a turn at least every other slice.
static struct worker *choose_worker(struct pool *pool, struct traffic *lane) {
    struct worker *worker = lane->parked;
    if (worker && (clock_now() > lane->last_unparked + 2 * SLICE || !can_begin_task(pool, lane))) {
        lane->parked = worker->next;
        lane->last_unparked = clock_now();
        worker->parked = false;
        return worker;
    }
    worker = pool->idle;
    pool->idle = worker->next;
    worker->task = unlink_task(lane, &lane->waiting);
    worker->lane = (enum lane)(lane - pool->lanes);
    lane->under_way++;
    return worker;
}

// Hands out the free cores.
static void dispatch(struct pool *pool) {
    for (struct traffic *lane; pool->running < pool->cores && (lane = choose_lane(pool));) {
        pool->running++;
        pthread_cond_signal(&choose_worker(pool, lane)->wake);
    }
}

static void show_life(double until) {
    if (self->pulse)
        *self->pulse = until;
}

static void begin_turn(void) {
    self->turn_began = clock_now();
    show_life(self->turn_began);
}

static void end_turn(struct pool *pool, double now) {
    self->used += now - self->turn_began;
    pool->lanes[self->lane].paid += (now - self->turn_began) * LANE_TERMS[self->lane].price;
    pool->running--;
}

static void *work(void *context) {
    self = context;
    struct pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (!self->task) {
            pthread_cond_wait(&self->wake, &pool->lock);
            continue;
        }
        const struct task task = *self->task;
        self->task = NULL;
        pthread_mutex_unlock(&pool->lock);

        begin_turn();
        self->used = 0;
        task.run(task.context);
        double now = clock_now();

        pthread_mutex_lock(&pool->lock);
        end_turn(pool, now);
        pool->lanes[self->lane].under_way--;
        self->next = pool->idle;
        pool->idle = self;
        dispatch(pool);
        if (--pool->unfinished == 0)
            pthread_cond_signal(&pool->drained);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

struct pool *pool_open(int cores, struct error *error) {
    size_t most_threads = (size_t)LANES * (cores + MOST_SPARE_THREADS);
    struct pool *pool = calloc(1, sizeof *pool + most_threads * sizeof *pool->workers);
    if (!pool) {
        error_no_memory(error);
        return NULL;
    }
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->drained, NULL);
    pool->cores = cores;
    for (int i = 0; i < LANES; i++)
        pool->lanes[i].waiting_end = &pool->lanes[i].waiting;
    while (pool->threads < cores) {
        int failure = spawn(pool);
        if (failure) {
            error_set(error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
            pool_close(pool);
            return NULL;
        }
    }
    return pool;
}

void pool_close(struct pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    while (pool->unfinished > 0)
        pthread_cond_wait(&pool->drained, &pool->lock);
    pool->closing = true;
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->threads; i++) {
        pthread_cond_signal(&pool->workers[i].wake);
        pthread_join(pool->workers[i].thread, NULL);
    }
    free(pool);
}

int pool_cores(const struct pool *pool) {
    return pool ? pool->cores : 1;
}

static void enqueue(struct pool *pool, struct task *task) {
    struct traffic *lane = &pool->lanes[task->lane];
    link_task(lane, lane->waiting_end, task);
    pool->unfinished++;
    dispatch(pool);
}

void pool_submit(struct pool *pool, struct task *task) {
    task->stale = task->cancel ? (clock_now() + task->expiry) / 2 : INFINITY;
    pthread_mutex_lock(&pool->lock);
    enqueue(pool, task);
    pthread_mutex_unlock(&pool->lock);
}

static void expire_in(struct pool *pool, struct traffic *lane, double now) {
    struct traffic *first = &pool->lanes[LANE_SHORT];
    struct traffic stale = {.waiting_end = &stale.waiting};
    for (struct task **link = &lane->waiting, *task; (task = *link);) {
        if (task->expired || !task->cancel || (now < task->stale && !*task->cancel)) {
            link = &task->next;
        } else if (now < task->expiry && !*task->cancel) {
            link_task(&stale, stale.waiting_end, unlink_task(lane, link));
        } else {
            task->expired = true;
            link_task(first, &first->waiting, unlink_task(lane, link));
        }
    }
    if (stale.waiting) {
        *lane->waiting_end = stale.waiting;
        lane->waiting_end = stale.waiting_end;
    }
}

void pool_expire(struct pool *pool) {
    double now = clock_now();
    pthread_mutex_lock(&pool->lock);
    for (int i = 0; i < LANES; i++)
        expire_in(pool, &pool->lanes[i], now);
    dispatch(pool);
    pthread_mutex_unlock(&pool->lock);
}

void pool_release_core(void) {
    if (!self || self->releases++ > 0)
        return;
    pthread_mutex_lock(&self->pool->lock);
    end_turn(self->pool, clock_now());
    dispatch(self->pool);
    pthread_mutex_unlock(&self->pool->lock);
}

// It does not wait: if that makes one too many, the next task to finish or yield evens it out.
void pool_reclaim_core(void) {
    if (!self)
        return;
    begin_turn();
    if (--self->releases > 0)
        return;
    pthread_mutex_lock(&self->pool->lock);
    self->pool->running++;
    pthread_mutex_unlock(&self->pool->lock);
}

void pool_show_pulse(_Atomic double *pulse) {
    self->pulse = pulse;
}

void pool_write_off(struct pool *pool, int tasks) {
    pthread_mutex_lock(&pool->lock);
    pool->running -= tasks;
    dispatch(pool);
    pthread_mutex_unlock(&pool->lock);
}

static void move_on_if_overstaying(struct pool *pool) {
    struct traffic *lane = &pool->lanes[self->lane];
    if (self->used > OVERSTAY * LANE_TERMS[self->lane].seconds &&
        lane[1].under_way < pool->cores + MOST_SPARE_THREADS) {
        lane[0].under_way--;
        lane[1].under_way++;
        self->lane++;
    }
}

static struct worker **parked_link(struct traffic *lane, const struct worker *worker) {
    struct worker **link = &lane->parked;
    while (*link != worker)
        link = &(*link)->next;
    return link;
}

// With no other work, dispatch() gives the core straight back.
static void park(struct pool *pool, double now, double deadline) {
    struct traffic *lane = &pool->lanes[self->lane];
    if (!lane->parked)
        lane->last_unparked = now;
    self->parked = true;
    self->next = NULL;
    *parked_link(lane, NULL) = self;
    dispatch(pool);
    const struct timespec until = clock_timespec(deadline);
    while (self->parked && pthread_cond_timedwait(&self->wake, &pool->lock, &until) == 0)
        continue;
    if (self->parked) { // out of time: it goes on without a core of its own, only to finish
        *parked_link(lane, self) = self->next;
        self->parked = false;
        pool->running++;
    }
}

double pool_yield(double now, double deadline) {
    if (!self || now < self->turn_began + SLICE || self->releases > 0)
        return now;
    struct pool *pool = self->pool;
    show_life(INFINITY);
    pthread_mutex_lock(&pool->lock);
    end_turn(pool, now);
    move_on_if_overstaying(pool);
    park(pool, now, deadline);
    pthread_mutex_unlock(&pool->lock);
    begin_turn();
    return self->turn_began;
}

struct loop {
    struct pool *pool;
    void (*body)(void *context, int index, int slot);
    void *context;
    int count;
    atomic_int next_index, next_slot;
    int helpers; // tasks that have yet to finish; under the pool's lock
    pthread_cond_t finished;
};

static void take_part(struct loop *loop) {
    int slot = loop->next_slot++;
    for (int index = loop->next_index++; index < loop->count; index = loop->next_index++)
        loop->body(loop->context, index, slot);
}

static void help(void *context) {
    struct loop *loop = context;
    struct pool *pool = loop->pool;
    take_part(loop);
    pthread_mutex_lock(&pool->lock);
    if (--loop->helpers == 0)
        pthread_cond_signal(&loop->finished);
    pthread_mutex_unlock(&pool->lock);
}

// Withdraws the helpers that never began, and waits for the others.
static void join_helpers(struct pool *pool, struct traffic *lane, struct loop *loop) {
    pthread_mutex_lock(&pool->lock);
    for (struct task **link = &lane->waiting; *link && loop->helpers > 0;) {
        if ((*link)->context == loop) {
            unlink_task(lane, link);
            pool->unfinished--;
            loop->helpers--;
        } else {
            link = &(*link)->next;
        }
    }
    bool must_wait = loop->helpers > 0;
    pthread_mutex_unlock(&pool->lock);
    if (!must_wait)
        return;
    pool_release_core();
    pthread_mutex_lock(&pool->lock);
    while (loop->helpers > 0)
        pthread_cond_wait(&loop->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pool_reclaim_core();
}

void pool_for(struct pool *pool, int count, void (*body)(void *context, int index, int slot),
              void *context) {
    int helpers = MIN(count, pool_cores(pool)) - 1;
    struct loop loop = {pool, body, context, count, 0, 0, helpers, PTHREAD_COND_INITIALIZER};
    if (helpers <= 0) {
        take_part(&loop);
        return;
    }
    struct task tasks[helpers];
    const enum lane lane = self ? self->lane : LANE_SHORT;
    pthread_mutex_lock(&pool->lock);
    for (int i = 0; i < helpers; i++) {
        tasks[i] = (struct task){.run = help, .context = &loop, .lane = lane};
        enqueue(pool, &tasks[i]);
    }
    pthread_mutex_unlock(&pool->lock);
    take_part(&loop);
    join_helpers(pool, &pool->lanes[lane], &loop);
    pthread_cond_destroy(&loop.finished);
}
