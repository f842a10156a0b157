#include "core/train/checkpoint.h"

#include "core/base/file.h"
#include "core/train/validation.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CURVE_COLUMNS = sizeof(struct curve_point) / sizeof(float), HEADER_ALLOWANCE = 1 << 16 };

struct path {
    char text[PATH_MAX];
};

static struct path weights_path(const char *folder) {
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/weights.safetensors", folder);
    return path;
}

static struct path moment_path(const char *folder, int moment, int step) {
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/moment%d-%d.safetensors", folder, moment + 1, step);
    return path;
}

static bool read_tensors(const char *path, struct arena *arena, struct safetensors *file,
                         struct error *error) {
    size_t size = 0;
    const char *bytes = file_read(path, MAX_CHECKPOINT_FILE, arena, &size, error);
    return bytes &&
           (safetensors_parse(bytes, size, arena, file, error) || error_prefix(error, "%s", path));
}

// NaN if it is not there.
static double number(const struct safetensors *file, const char *key) {
    const char *text = safetensors_metadata(file, key);
    return text ? strtod(text, NULL) : NAN;
}

bool checkpoint_exists(const char *folder) {
    return access(weights_path(folder).text, F_OK) == 0;
}

bool checkpoint_open(struct checkpoint *checkpoint, const char *folder, struct arena *arena,
                     struct error *error) {
    *checkpoint = (struct checkpoint){.folder = folder};
    if (!read_tensors(weights_path(folder).text, arena, &checkpoint->file, error))
        return false;
    double step = number(&checkpoint->file, "step"), steps = number(&checkpoint->file, "steps");
    if (!(step >= 0 && step <= steps && steps <= INT_MAX))
        return error_set(error, ERROR_INVALID, "%s has no record of its step",
                         weights_path(folder).text);
    checkpoint->step = (int)step;
    checkpoint->steps = (int)steps;
    return true;
}

static const char *fingerprint(const struct trainer *trainer, struct arena *arena) {
    return arena_print(arena, "%016" PRIx64 "-%016" PRIx64, weights_fingerprint(trainer->weights),
                       trainer->corpus.fingerprint);
}

// Fails unless the file has that tensor, with `count` finite numbers that are none below `least`.
static bool restore_numbers(const struct safetensors *file, const char *name, size_t count,
                            float least, float *numbers, struct error *error) {
    const struct tensor *tensor = safetensors_find(file, name);
    if (!tensor || tensor->count != count || strcmp(tensor->type, "F32") != 0)
        return error_set(error, ERROR_INVALID, "tensor %s should have %zu numbers of type F32",
                         name, count);
    memcpy(numbers, tensor->data, count * sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]) || numbers[i] < least)
            return error_set(error, ERROR_INVALID, "tensor %s has %g at index %zu", name,
                             numbers[i], i);
    return true;
}

// The points that the curve has after a step.
static int points_by(const struct recipe *recipe, int step) {
    return (int)(((step + 1LL) * validation_times(recipe, recipe->steps) - 1) / recipe->steps);
}

static bool restore_moment(const struct safetensors *file, struct trainer *trainer, int moment,
                           struct arena *arena, struct error *error) {
    struct progress *progress = &trainer->progress;
    const char *stored = safetensors_metadata(file, "fingerprint"),
               *own = fingerprint(trainer, arena);
    if (!own)
        return error_no_memory(error);
    progress->seconds = number(file, "seconds");
    progress->loss_sum = number(file, "loss_sum");
    if (!stored || !isfinite(progress->seconds + progress->loss_sum))
        return error_set(error, ERROR_INVALID, "it is not the optimiser's state for these weights");
    if (strcmp(stored, own) != 0)
        return error_set(error, ERROR_INVALID,
                         "the weights or the --data have changed since it was saved");
    progress->curve.count = points_by(trainer->recipe, progress->step);
    const float least = moment == 1 ? 0 : -INFINITY; // the second is a mean of squares
    return restore_numbers(file, "moment", trainer->weights->value_count, least,
                           trainer->store.host.moments[moment], error) &&
           restore_numbers(file, "curve", (size_t)progress->curve.count * CURVE_COLUMNS, -INFINITY,
                           (float *)progress->curve.points, error);
}

bool checkpoint_restore(const struct checkpoint *checkpoint, struct trainer *trainer,
                        struct error *error) {
    struct arena arena = {0};
    bool ok = true;
    trainer->progress.step = checkpoint->step;
    for (int moment = 0; ok && moment < 2; moment++) {
        const struct path path = moment_path(checkpoint->folder, moment, checkpoint->step);
        struct safetensors file;
        ok = read_tensors(path.text, &arena, &file, error) &&
             (restore_moment(&file, trainer, moment, &arena, error) ||
              error_prefix(error, "%s", path.text));
    }
    arena_free(&arena);
    return ok && store_upload(&trainer->store, error);
}

bool checkpoint_export(const struct trainer *trainer, const char *path, struct error *error) {
    const struct weights *weights = trainer->weights;
    for (size_t i = 0; i < weights->value_count; i++)
        if (!isfinite(weights->values[i]))
            return error_set(error, ERROR_INTERNAL, "the weights are not finite");
    struct arena arena = {0};
    const int step = trainer->progress.step;
    struct metadata_entry notes[RECIPE_FLAG_COUNT + 3] = {
        {"trained_by", "tour-train " TOUR_VERSION},
        {"step", arena_print(&arena, "%d", step)},
        {"views", arena_print(&arena, "%" PRId64, (int64_t)step * recipe_views(trainer->recipe))}};
    int count = 3 + recipe_metadata(trainer->recipe, notes + 3);
    size_t size = 0;
    const char *bytes = weights_bytes(weights, notes, count, &arena, &size, error);
    bool ok = bytes && file_write(path, bytes, size, error);
    arena_free(&arena);
    return ok;
}

static bool save_moment(const struct trainer *trainer, const char *folder, int moment,
                        struct error *error) {
    struct arena arena = {0};
    const struct progress *progress = &trainer->progress;
    const size_t count = trainer->weights->value_count, points = progress->curve.count;
    struct tensor tensors[] = {
        {"moment", "F32", 1, {count}, count, trainer->store.host.moments[moment]},
        {"curve",
         "F32",
         2,
         {points, CURVE_COLUMNS},
         points * CURVE_COLUMNS,
         progress->curve.points}};
    struct metadata_entry metadata[] = {
        {"fingerprint", fingerprint(trainer, &arena)},
        {"seconds", arena_print(&arena, "%.3f", progress->seconds)},
        {"loss_sum", arena_print(&arena, "%.17g", progress->loss_sum)}};
    size_t size = 0;
    const char *bytes =
        safetensors_bytes(&(struct safetensors){tensors, 2, metadata, 3}, &arena, &size, error);
    bool ok =
        bytes && file_write(moment_path(folder, moment, progress->step).text, bytes, size, error);
    arena_free(&arena);
    return ok;
}

// The new names reach the disk before the old files go.
static void remove_other_moments(const char *folder, int kept_step) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    fsync(dirfd(listing));
    for (const struct dirent *entry = NULL; (entry = readdir(listing));) {
        const char *dash = strchr(entry->d_name, '-');
        if (strncmp(entry->d_name, "moment", strlen("moment")) == 0 && dash &&
            strtol(dash + 1, NULL, 10) != kept_step)
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    closedir(listing);
}

bool checkpoint_save(const struct trainer *trainer, const char *folder, struct error *error) {
    if (trainer->weights->value_count * sizeof(float) + HEADER_ALLOWANCE > MAX_CHECKPOINT_FILE)
        return error_set(error, ERROR_LIMIT,
                         "a model may have up to 4.1 million parameters, and this has %zu",
                         trainer->weights->value_count);
    bool ok = store_download(&trainer->store, error) && save_moment(trainer, folder, 0, error) &&
              save_moment(trainer, folder, 1, error) &&
              checkpoint_export(trainer, weights_path(folder).text, error);
    if (ok)
        remove_other_moments(folder, trainer->progress.step);
    return ok;
}
