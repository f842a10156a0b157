// The input is edits (draft.h) to a checkpoint of a tiny run, which is then resumed for a step.
// The edits begin on the weights file. A line "moment1" or "moment2" turns to that file.
#include "core/base/file.h"
#include "core/base/macros.h"
#include "core/ops/cpu/cpu.h"
#include "core/train/checkpoint.h"
#include "tests/fuzz/check.h"
#include "tests/fuzz/draft.h"

#include <dirent.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FILES = 3, SAVED_STEP = 3 };

static const char *const STEMS[FILES] = {"weights", "moment1", "moment2"};
static const char DATA[] = "0 0 0 1 1 1 1 0 output 1 2 3 4 1\n"
                           "0 0 2 1 1 3 3 3 output 1 2 4 3 1\n"
                           "0 1 4 0 4 2 1 2 output 1 2 3 4 1\n";

// Set once, before the first input: libFuzzer has no other way to pass it on.
static struct {
    struct arena arena;
    char *folder, *data;
    struct device *device;
    const char *bytes[FILES];
    size_t sizes[FILES];
} sound;

static char *path_of(int file, int step, struct arena *arena) {
    return file ? arena_print(arena, "%s/%s-%d.safetensors", sound.folder, STEMS[file], step)
                : arena_print(arena, "%s/%s.safetensors", sound.folder, STEMS[file]);
}

static void put(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "wbe"); // without file_write()'s wait for the disk
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void remove_folder(void) {
    DIR *listing = opendir(sound.folder);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(sound.folder);
}

static void train_and_save(struct arena *arena) {
    char *arguments[] = {"--dim=16",  "--layers=1", "--steps=6",
                         "--batch=2", "--sizes=4",  "--validation-size=4",
                         "--data",    sound.data,   NULL};
    struct recipe recipe = {0};
    struct trainer trainer = {.recipe = &recipe, .device = sound.device};
    struct error error;
    const struct flag_table table = {
        .flags = RECIPE_FLAGS, .count = RECIPE_FLAG_COUNT, .texts = recipe.texts};
    REQUIRE_OK(flags_find(arguments, &table, 1, &error) && recipe_read(&recipe, &error), &error);
    trainer.weights = trainer_initial_weights(&recipe, arena, &error);
    REQUIRE_OK(trainer_open(&trainer, arena, &error), &error);
    while (trainer.progress.step < SAVED_STEP)
        REQUIRE_OK(trainer_step(&trainer, &error), &error);
    trainer.progress.seconds = trainer.progress.curve.points[0].seconds = 1; // the same every time
    REQUIRE_OK(checkpoint_save(&trainer, sound.folder, &error), &error);
    trainer_close(&trainer);
}

// An edit may name any file as the data, or ask for a run that takes gigabytes.
static bool is_small(const struct recipe *recipe) {
    int largest = recipe->validation_size;
    for (int i = 0; i < recipe->size_count; i++)
        largest = MAX(largest, recipe->sizes[i]);
    return recipe->batch <= 4 &&
           (recipe->data ? strcmp(recipe->data, sound.data) == 0 : largest <= 8);
}

// The moments get the trainer's fingerprint before their edits, which may still spoil it.
static void put_file(int file, char **lines, int step, const struct trainer *trainer,
                     struct arena *arena) {
    struct draft draft = draft_of(sound.bytes[file], sound.sizes[file], arena);
    if (trainer)
        draft_edit(&draft,
                   arena_print(arena, "note fingerprint %016" PRIx64 "-%016" PRIx64,
                               weights_fingerprint(trainer->weights), trainer->corpus.fingerprint));
    for (int current = 0; *lines; lines++) {
        for (int i = 0; i < FILES; i++)
            current = strcmp(*lines, STEMS[i]) == 0 ? i : current;
        if (current == file)
            draft_edit(&draft, *lines);
    }
    size_t size = 0;
    const char *bytes = draft_bytes(&draft, &size);
    put(path_of(file, step, arena), bytes ? bytes : "", bytes ? size : 0);
}

// What the trainer and its reports rely on, whether the run was just resumed or has gone on.
static void check_progress(const struct trainer *trainer) {
    const struct progress *progress = &trainer->progress;
    REQUIRE(progress->step >= 0 && progress->step <= trainer->recipe->steps);
    REQUIRE(progress->curve.count >= 0 && progress->curve.count <= MAX_CURVE_POINTS);
    REQUIRE(progress->step < trainer->recipe->steps || progress->curve.count > 0);
    REQUIRE(isfinite(progress->seconds) && isfinite(progress->loss_sum));
}

static void check_goes_on(struct trainer *trainer) {
    check_progress(trainer);
    for (int moment = 0; moment < 2; moment++)
        for (size_t i = 0; i < trainer->weights->value_count; i++)
            REQUIRE(isfinite(trainer->store.host.moments[moment][i]));
    struct error error;
    if (trainer->progress.step == trainer->recipe->steps)
        return;
    if (trainer_step(trainer, &error))
        check_progress(trainer);
    else // a run may diverge
        REQUIRE_OK(error.kind == ERROR_INTERNAL && strstr(error.message, "not finite"), &error);
}

static bool restore(const struct checkpoint *checkpoint, struct trainer *trainer, char **lines,
                    struct arena *arena, struct error *error) {
    for (int file = 1; file < FILES; file++)
        put_file(file, lines, checkpoint->step, trainer, arena);
    const bool ok = checkpoint_restore(checkpoint, trainer, error);
    for (int file = 1; file < FILES; file++)
        unlink(path_of(file, checkpoint->step, arena));
    if (ok)
        check_goes_on(trainer);
    return ok;
}

// The calls of `tour-train --resume`.
static bool resume(char **lines, struct arena *arena, struct error *error) {
    struct checkpoint checkpoint;
    struct recipe recipe = {0};
    struct trainer trainer = {.recipe = &recipe, .device = sound.device};
    put_file(0, lines, 0, NULL, arena);
    if (checkpoint_open(&checkpoint, sound.folder, arena, error) &&
        recipe_recall(&recipe, &checkpoint.file, error) && recipe_read(&recipe, error))
        trainer.weights = weights_from(&checkpoint.file, arena, error);
    if (!trainer.weights || !is_small(&recipe))
        return trainer.weights;
    const bool ok =
        trainer_open(&trainer, arena, error) && restore(&checkpoint, &trainer, lines, arena, error);
    trainer_close(&trainer);
    return ok;
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    (void)argc, (void)argv;
    struct arena *arena = &sound.arena;
    struct error error;
    const char *temporary = getenv("TMPDIR");
    sound.folder = mkdtemp(arena_print(arena, "%s/fuzz-XXXXXX", temporary ? temporary : "/tmp"));
    REQUIRE(sound.folder && atexit(remove_folder) == 0);
    sound.data = arena_print(arena, "%s/data", sound.folder);
    put(sound.data, DATA, strlen(DATA));
    sound.device = cpu_open(cpu_best_level(), &error);
    train_and_save(arena);
    for (int i = 0; i < FILES; i++) {
        sound.bytes[i] = file_read(path_of(i, SAVED_STEP, arena), MAX_CHECKPOINT_FILE, arena,
                                   &sound.sizes[i], &error);
        REQUIRE_OK(sound.bytes[i], &error);
    }
    REQUIRE_OK(resume((char *[]){NULL}, arena, &error), &error); // or no edit would get far
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct error error = {0};
    if (!resume(draft_lines(data, size, &arena), &arena, &error))
        check_refusal(&error);
    arena_free(&arena);
    return 0;
}
