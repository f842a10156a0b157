// The log: a JSON object to a line, on standard error. A thread of its own does the writing, so a
// sink that blocks costs lines and never time. Any thread may call these functions.
//
// Of what a client sent, nothing but a request's id may go into it.
#pragma once

#include "core/base/error.h"
#include "server/record.h"

struct log;

enum level { LEVEL_INFO, LEVEL_WARNING, LEVEL_ERROR };

struct log *log_open(struct error *error);

// Gives the sink a second to take what is left.
void log_close(struct log *log);

__attribute__((format(printf, 4, 5))) void log_event(struct log *log, enum level level,
                                                     const char *event, const char *format, ...);

void log_request(struct log *log, const struct record *record);

// The lines that there was no room for, or that the sink refused.
uint64_t log_dropped(struct log *log);
