#include "server/log.h"

#include "core/base/clock.h"
#include "proto/json_text.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 1 << 20,
    KEPT_FOR_EVENTS = 1 << 16, // of a page, so that requests cannot crowd them out
    GATHER_NANOSECONDS = 5000000,
};

static const char *const LEVEL_NAMES[] = {"info", "warning", "error"};

struct page {
    size_t size;
    char text[PAGE_BYTES];
};

// Lines go on one page while the other is being written.
struct log {
    pthread_t writer;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool closing;
    _Atomic uint64_t dropped;
    struct page *filling, pages[2];
};

static bool write_all(const char *text, const char *end) {
    while (text < end) {
        ssize_t size = write(STDERR_FILENO, text, end - text);
        if (size >= 0)
            text += size;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

// In pieces that a pipe keeps whole, so that no other process's output lands inside a line.
static void write_page(struct log *log, struct page *page) {
    const char *end = page->text + page->size;
    for (const char *at = page->text, *next; at < end; at = next) {
        const char *last = end - at > PIPE_BUF ? memrchr(at, '\n', PIPE_BUF) : NULL;
        next = last ? last + 1 : end;
        for (const char *lost = write_all(at, next) ? next : at; lost < next; lost++)
            if (*lost == '\n')
                log->dropped++;
    }
    page->size = 0;
}

// NULL once the log is closing and empty.
static struct page *take_page(struct log *log) {
    pthread_mutex_lock(&log->lock);
    while (log->filling->size == 0 && !log->closing)
        pthread_cond_wait(&log->wake, &log->lock);
    struct page *page = log->filling->size > 0 ? log->filling : NULL;
    log->filling = &log->pages[log->filling == log->pages];
    pthread_mutex_unlock(&log->lock);
    return page;
}

static void *write_pages(void *context) {
    for (struct page *page; (page = take_page(context));) {
        write_page(context, page);
        nanosleep(&(struct timespec){.tv_nsec = GATHER_NANOSECONDS}, NULL);
    }
    return NULL;
}

struct log *log_open(struct error *error) {
    struct log *log = calloc(1, sizeof *log);
    if (!log) {
        error_no_memory(error);
        return NULL;
    }
    pthread_mutex_init(&log->lock, NULL);
    pthread_cond_init(&log->wake, NULL);
    log->filling = log->pages;
    int failure = pthread_create(&log->writer, NULL, write_pages, log);
    if (!failure)
        return log;
    error_set(error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
    free(log);
    return NULL;
}

void log_close(struct log *log) {
    pthread_mutex_lock(&log->lock);
    log->closing = true;
    pthread_cond_signal(&log->wake);
    pthread_mutex_unlock(&log->lock);
    const struct timespec until = clock_timespec(clock_read(CLOCK_REALTIME) + 1);
    if (pthread_timedjoin_np(log->writer, NULL, &until) == 0)
        free(log);
    else
        pthread_detach(log->writer);
}

// Takes the line.
static void add_line(struct log *log, struct buffer *line, size_t most_on_page) {
    buffer_text(line, "}\n");
    pthread_mutex_lock(&log->lock);
    struct page *page = log->filling;
    if (line->failed || page->size + line->size > most_on_page) {
        log->dropped++;
    } else {
        if (page->size == 0)
            pthread_cond_signal(&log->wake);
        memcpy(page->text + page->size, line->data, line->size);
        page->size += line->size;
    }
    pthread_mutex_unlock(&log->lock);
    buffer_free(line);
}

// The functions below keep clear of printf(), which would cost a small request a tenth of its time.
static void add_name(struct buffer *line, const char *name) {
    buffer_text(line, ",\"");
    buffer_text(line, name);
    buffer_text(line, "\":");
}

static void add_word(struct buffer *line, const char *name, const char *word) {
    add_name(line, name);
    buffer_text(line, "\"");
    buffer_text(line, word);
    buffer_text(line, "\"");
}

static void add_count(struct buffer *line, const char *name, size_t count) {
    add_name(line, name);
    buffer_unsigned(line, (unsigned)count);
}

static void add_thousandths(struct buffer *line, uint64_t count) {
    const char text[] = {'.', (char)('0' + count / 100 % 10), (char)('0' + count / 10 % 10),
                         (char)('0' + count % 10)};
    buffer_add(line, text, sizeof text);
}

static struct buffer begin_line(enum level level, const char *event) {
    static _Thread_local time_t second;
    static _Thread_local char opening[48];
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (now.tv_sec != second || !*opening)
        strftime(opening, sizeof opening, "{\"time\":\"%FT%T",
                 gmtime_r(&now.tv_sec, &(struct tm){0}));
    second = now.tv_sec;

    struct buffer line = {0};
    buffer_text(&line, opening);
    add_thousandths(&line, now.tv_nsec / 1000000);
    buffer_text(&line, "Z\"");
    add_word(&line, "level", LEVEL_NAMES[level]);
    add_word(&line, "event", event);
    return line;
}

void log_event(struct log *log, enum level level, const char *event, const char *format, ...) {
    char message[512];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    struct buffer line = begin_line(level, event);
    add_name(&line, "message");
    buffer_json_string(&line, message);
    add_line(log, &line, PAGE_BYTES);
}

void log_request(struct log *log, const struct record *record) {
    const int status = record->replied ? failure_status(record->failure) : 0;
    const uint64_t microseconds = (uint64_t)(1e6 * (clock_now() - record->began));
    struct buffer line = begin_line(status == 500   ? LEVEL_ERROR
                                    : status == 503 ? LEVEL_WARNING
                                                    : LEVEL_INFO,
                                    "request");
    add_word(&line, "id", record->id);
    add_word(&line, "route", ROUTE_NAMES[record->route]);
    if (record->replied)
        add_count(&line, "status", status);
    add_word(&line, "outcome", record->replied ? failure_code(record->failure) : "client_gone");
    add_count(&line, "duration_ms", microseconds / 1000);
    add_thousandths(&line, microseconds);
    add_count(&line, "bytes_in", record->bytes_in);
    add_count(&line, "bytes_out", record->bytes_out);
    if (record->problems > 0)
        add_count(&line, "problems", record->problems);
    if (record->stops > 0)
        add_count(&line, "stops", record->stops);
    if (record->method) {
        add_word(&line, "method", record->method);
        add_word(&line, "stopped", record->cut_short ? "time_limit" : "done");
    }
    add_line(log, &line, PAGE_BYTES - KEPT_FOR_EVENTS);
}

uint64_t log_dropped(struct log *log) {
    return log->dropped;
}
