#include "tools/tour/load.h"

#include "core/base/clock.h"
#include "core/base/macros.h"
#include "tools/tour/interrupt.h"
#include "tools/tour/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

// How long a waiting thread may overlook Ctrl-C.
static const double LONGEST_NAP = 0.1;

enum { STACK_BYTES = 512 << 10 };

struct run {
    const struct load *load;
    struct tally *tally;
    pthread_mutex_t lock; // holds the threads back at the start, and then guards the tally
    double began;
    _Atomic long next;
    atomic_bool abandoned;
    struct status status;
};

struct sender {
    struct run *run;
    struct connection *connection;
    pthread_t thread;
};

static bool wait_until(const struct run *run, double time) {
    for (double now; !interrupt_signal() && !run->abandoned;) {
        if ((now = clock_now()) >= time)
            return true;
        const struct timespec end = clock_timespec(fmin(time, now + LONGEST_NAP));
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
    }
    return false;
}

// The latency counts from when the request was due. So at a fixed rate, a daemon that stalls is
// charged for each request that it held up, not only for those that were on their way.
static void send_one(const struct sender *sender, long index, double due) {
    static const char CUT_SHORT[] = "\"stopped\":\"time_limit\"";
    struct run *run = sender->run;
    const struct load *load = run->load;
    struct span reply;
    struct error error;
    const int status = connection_post(sender->connection, &load->bodies[index % load->body_count],
                                       due + load->timeout - clock_now(), &reply, &error);
    const double latency = clock_now() - due;
    const bool cut_short =
        status == 200 && memmem(reply.begin, span_size(reply), CUT_SHORT, strlen(CUT_SHORT));
    pthread_mutex_lock(&run->lock);
    run->tally->requests++;
    run->tally->statuses[status % STATUSES]++;
    run->tally->cut_short += cut_short;
    if (status == 200)
        buffer_add(&run->tally->latencies, (const char *)&latency, sizeof latency);
    if (status == 0)
        run->tally->failure = error;
    status_set(&run->status, "%ld tours", run->tally->statuses[200]);
    pthread_mutex_unlock(&run->lock);
}

static void *send_all(void *context) {
    const struct sender *sender = context;
    struct run *run = sender->run;
    const struct load *load = run->load;
    prctl(PR_SET_TIMERSLACK, 1); // by default a sleep may last 50 µs longer
    pthread_mutex_lock(&run->lock);
    const double began = run->began;
    pthread_mutex_unlock(&run->lock);
    for (long index; (index = run->next++) < load->requests;) {
        const double after = load->rate > 0 ? (double)index / load->rate : clock_now() - began;
        if (after >= load->seconds || !wait_until(run, began + after))
            break;
        send_one(sender, index, began + after);
    }
    return NULL;
}

static bool start_sender(struct sender *sender, struct error *error) {
    sender->connection = connection_open(sender->run->load->client, error);
    if (!sender->connection)
        return false;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const int code = pthread_create(&sender->thread, &attributes, send_all, sender);
    pthread_attr_destroy(&attributes);
    if (code == 0)
        return true;
    connection_close(sender->connection);
    return error_set(error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(code));
}

// Each connection takes three descriptors, two of them libcurl's own.
static bool allow_files(int connections, struct error *error) {
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_max >= 3 * (rlim_t)connections + 16 ||
           error_set(error, ERROR_LIMIT,
                     "%d connections need more than the limit of %ld open files", connections,
                     (long)files.rlim_max);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

bool load_run(const struct load *load, struct tally *tally, struct error *error) {
    if (!allow_files(load->connections, error))
        return false;
    struct run run = {load, tally, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct sender senders[MAX_CONNECTIONS];
    int started = 0;
    interrupt_catch();
    status_open(&run.status);
    pthread_mutex_lock(&run.lock);
    while (started < load->connections && !run.abandoned) {
        senders[started] = (struct sender){.run = &run};
        run.abandoned = !start_sender(&senders[started], error);
        started += !run.abandoned;
    }
    run.began = clock_now();
    pthread_mutex_unlock(&run.lock);
    for (int i = 0; i < started; i++)
        pthread_join(senders[i].thread, NULL);
    tally->seconds = clock_now() - run.began;
    if (load->rate > 0) // the last request has its share of the time too
        tally->seconds = fmax(tally->seconds, (double)tally->requests / load->rate);
    for (int i = 0; i < started; i++)
        connection_close(senders[i].connection);
    status_close(&run.status);
    if (tally->latencies.size > 0)
        qsort(tally->latencies.data, tally->latencies.size / sizeof(double), sizeof(double),
              ascending);
    return !run.abandoned && (!tally->latencies.failed || error_no_memory(error));
}
