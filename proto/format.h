// The formats in which problems come and answers go, and how a header or a file's name tells them.
#pragma once

#include "proto/span.h"

enum format { FORMAT_JSON, FORMAT_CSV, FORMAT_GEOJSON, FORMAT_TSPLIB, FORMAT_SVG, FORMATS };

// By enum format, and then NULL.
extern const char *const FORMAT_NAMES[];

// For a reply's Content-Type, and the same without its charset.
const char *format_media_type(enum format format);
const char *format_bare_type(enum format format);

// A header may be NULL. One that names no format of ours gives JSON.
enum format format_of_content_type(const char *header);
enum format format_of_accept(const char *header);

// The charset that a Content-Type names, or {0}.
struct span format_charset(const char *header);

// FORMATS if the path is NULL, or its extension is none of ours.
enum format format_of_extension(const char *path);

// By the extension, or else by how the text begins. Either may be absent.
enum format format_of_file(const char *path, struct span text);
