#include "core/base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool copy_stream(FILE *from, FILE *to, size_t limit, struct error *error) {
    char buffer[1 << 16];
    for (size_t total = 0; !feof(from);) {
        size_t size = fread(buffer, 1, sizeof buffer, from);
        if (ferror(from))
            return error_set(error, ERROR_SYSTEM, "%s", strerror(errno));
        total += size;
        if (total > limit)
            return error_set(error, ERROR_LIMIT, "larger than the limit of %zu bytes", limit);
        if (fwrite(buffer, 1, size, to) != size)
            return error_no_memory(error);
    }
    return fflush(to) == 0 || error_no_memory(error);
}

char *file_read(const char *path, size_t limit, struct arena *arena, size_t *size,
                struct error *error) {
    char *grown = NULL;
    char *text = NULL;
    FILE *file = path ? fopen(path, "rbe") : stdin;
    FILE *memory = file ? open_memstream(&grown, size) : NULL;
    if (!memory) {
        error_set(error, ERROR_SYSTEM, "%s", strerror(errno));
    } else if (copy_stream(file, memory, limit, error)) {
        text = ARENA_NEW(arena, char, *size + 1);
        if (text)
            memcpy(text, grown, *size);
        else
            error_no_memory(error);
    }
    if (memory)
        fclose(memory);
    if (file && path)
        fclose(file);
    free(grown);
    if (!text)
        error_prefix(error, "%s", path ? path : "standard input");
    return text;
}

static bool fail_to_write(struct output *output, struct error *error) {
    error_set(error, ERROR_SYSTEM, "cannot write %s: %s", output->name, strerror(errno));
    output_discard(output);
    return false;
}

// `old` is the file that it will replace, or NULL.
static bool open_partial(struct output *output, const struct stat *old) {
    if (!old)
        snprintf(output->target, sizeof output->target, "%s", output->name);
    else if (!realpath(output->name, output->target) || access(output->target, W_OK) != 0)
        return false;
    snprintf(output->partial, sizeof output->partial, "%s.tour-partial", output->target);
    unlink(output->partial); // from a run that was killed
    output->stream = fopen(output->partial, "wbxe");
    if (output->stream && old) // some file systems have no permissions, and refuse this
        fchmod(fileno(output->stream), old->st_mode & ACCESSPERMS);
    return output->stream;
}

bool output_open(struct output *output, const char *path, struct error *error) {
    *output = (struct output){.name = path ? path : "standard output"};
    struct stat old;
    if (!path || strcmp(path, "/dev/stdout") == 0)
        output->stream = stdout;
    else if (stat(path, &old) != 0)
        open_partial(output, NULL);
    else if (S_ISREG(old.st_mode))
        open_partial(output, &old);
    else
        output->stream = fopen(path, "wbe");
    return output->stream || fail_to_write(output, error);
}

bool output_commit(struct output *output, struct error *error) {
    if (fflush(output->stream) != 0 || ferror(output->stream) ||
        (*output->partial &&
         (fsync(fileno(output->stream)) != 0 || rename(output->partial, output->target) != 0)))
        return fail_to_write(output, error);
    *output->partial = 0;
    output_discard(output);
    return true;
}

void output_discard(struct output *output) {
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (*output->partial)
        unlink(output->partial);
    *output = (struct output){0};
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *error) {
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    fwrite(bytes, 1, size, output.stream);
    return output_commit(&output, error);
}

bool file_is_same(const char *one, const char *other) {
    struct stat a, b;
    return one && other && stat(one, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}
