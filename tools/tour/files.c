#include "tools/tour/files.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_exists(const char *path) {
    return path && access(path, F_OK) == 0;
}

bool input_load(const char *path, struct arena *arena, struct span *text, struct error *error) {
    size_t size = 0;
    const char *bytes = file_read(path, INT_MAX, arena, &size, error);
    if (bytes)
        *text = (struct span){bytes, bytes + size};
    else if (error->kind == ERROR_SYSTEM)
        error->kind = ERROR_INVALID;
    return bytes;
}

bool output_probe(const char *path, struct error *error) {
    struct stat status;
    if (!path || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
        return true; // to close a pipe would end its reader's input
    struct output output;
    const bool ok = output_open(&output, path, error);
    output_discard(&output);
    return ok;
}

bool output_suits_svg(const char *path, struct error *error) {
    const char *extension = path ? path + stem_length(path) : "";
    return !*extension || strcasecmp(extension, ".svg") == 0 ||
           error_set(error, ERROR_INVALID, "the picture is SVG, so name a .svg file, not %s", path);
}

bool buffer_save(struct buffer *buffer, const char *path, struct error *error) {
    const bool ok = buffer->failed
                        ? error_no_memory(error)
                        : file_write(path, buffer->size ? buffer->data : "", buffer->size, error);
    buffer_free(buffer);
    return ok;
}

int stem_length(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    return (int)(dot ? (size_t)(dot - path) : strlen(path));
}

const char *reference_tour_path(const char *path, struct arena *arena) {
    return arena_print(arena, "%.*s.opt.tour", stem_length(path), path);
}
