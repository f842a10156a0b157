// tour solve and tour plot: a file in, and its tour out.
#include "core/base/macros.h"
#include "proto/reply.h"
#include "tools/tour/command.h"
#include "tools/tour/engine.h"
#include "tools/tour/files.h"
#include "tools/tour/interrupt.h"

#include <string.h>
#include <unistd.h>

struct errand {
    const char *output, *format, *input_format, *tour_path;
    bool json;
    struct limits limits;

    const char *path; // NULL for standard input
    struct input input;
    struct problem problem;
};

#define AT(field) offsetof(struct errand, field)

// `tour plot` takes the first PLOT_FLAGS.
static const struct flag FLAGS[] = {
    {"output", "FILE", NULL, FLAG_TEXT, AT(output), 0, 0,
     "Write to this file. It is replaced only once all is written"},
    {"input-format", "json|csv|geojson|tsplib", NULL, FLAG_CHOICE, AT(input_format), 0, 0,
     "What the input is (default: by its extension, or else by how it begins)"},
    {"max-stops", "N", "1000000", FLAG_INTEGER, AT(limits.stops), 1, INT_MAX,
     "Refuse a larger problem"},
    {"format", "json|csv|geojson|tsplib|svg", NULL, FLAG_CHOICE, AT(format), 0, 0,
     "What to write (default: by the extension of --output, or else as the input)"},
    {"json", "", NULL, FLAG_SWITCH, AT(json), 0, 0, "Write tourd's reply, as --format json does"},
    {"initial-tour", "FILE", NULL, FLAG_TEXT, AT(tour_path), 0, 0,
     "A TSPLIB tour to start from. The answer is never longer"},
};

enum { PLOT_FLAGS = 3 };

static enum format format_named(const char *name) {
    enum format format = 0;
    while (strcmp(FORMAT_NAMES[format], name) != 0)
        format++;
    return format;
}

static bool take_operands(struct errand *errand, const struct call *call, int most,
                          struct error *error) {
    if (call->operand_count > most)
        return error_set(error, ERROR_INVALID,
                         "\"%s\" is one file too many; to name the output, use -o",
                         call->operands[most]);
    if (call->operand_count == 0 && isatty(STDIN_FILENO))
        return error_set(error, ERROR_INVALID, "name a file, or pipe one in; see --help");
    if (call->operand_count > 0 && strcmp(call->operands[0], "-") != 0)
        errand->path = call->operands[0];
    if (call->operand_count > 1)
        errand->tour_path = call->operands[1];
    if (errand->output && strcmp(errand->output, "-") == 0)
        errand->output = NULL;
    return true;
}

// Only the user's own rows or features hold all that the input did.
static bool spares_input(const struct errand *errand, struct error *error) {
    const enum format format = errand->input.reply_format;
    const bool reorders =
        format == errand->input.format && (format == FORMAT_CSV || format == FORMAT_GEOJSON);
    if ((!reorders && file_is_same(errand->output, errand->path ? errand->path : "/dev/stdin")) ||
        (format != FORMAT_TSPLIB && file_is_same(errand->output, errand->tour_path)))
        return error_set(error, ERROR_INVALID, "the output would overwrite the input %s",
                         errand->output);
    return true;
}

// Leaves the format as it is for a name that promises none.
static bool format_of_output(const char *path, enum format *format, struct error *error) {
    const char *extension = path + stem_length(path);
    if (!*extension || strcasecmp(extension, ".txt") == 0)
        return true;
    *format = format_of_extension(path);
    return *format != FORMATS ||
           error_set(error, ERROR_INVALID,
                     "%s is none of .csv, .geojson, .json, .tour and .svg; choose with --format",
                     extension);
}

static bool choose_formats(struct errand *errand, struct error *error) {
    struct input *input = &errand->input;
    if (errand->json && errand->format && strcmp(errand->format, "json") != 0)
        return error_set(error, ERROR_INVALID, "--json contradicts --format %s", errand->format);
    input->format = errand->input_format ? format_named(errand->input_format)
                                         : format_of_file(errand->path, input->text);
    input->reply_format = input->format;
    if (errand->json || errand->format)
        input->reply_format = errand->json ? FORMAT_JSON : format_named(errand->format);
    else if (errand->output && !format_of_output(errand->output, &input->reply_format, error))
        return false;
    return spares_input(errand, error);
}

static bool fail_on_problem(const struct errand *errand, struct error *error) {
    problem_name_stop(&errand->problem, error);
    return error_prefix(error, "%s", errand->path ? errand->path : "standard input");
}

static bool read_problem(struct errand *errand, struct call *call, struct error *error) {
    struct input *input = &errand->input;
    *input = (struct input){
        .settings = call->settings, .setting_count = call->setting_count, .by_flags = true};
    errand->limits.time_limit_ms = INT_MAX;
    return input_load(errand->path, &call->arena, &input->text, error) &&
           (!errand->tour_path ||
            input_load(errand->tour_path, &call->arena, &input->initial_tour, error)) &&
           choose_formats(errand, error) &&
           (problem_read(&errand->problem, input, &errand->limits, NULL, &call->arena, error) ||
            fail_on_problem(errand, error));
}

// A file's own text could give orders to a terminal, by the controls of ASCII or of Latin-1.
static void mask_controls(struct buffer *text) {
    unsigned char *const bytes = (unsigned char *)text->data;
    for (size_t i = 0; i + 1 < text->size; i++) {
        const bool is_line_end = bytes[i] == '\n' || (bytes[i] == '\r' && bytes[i + 1] == '\n');
        if (bytes[i] < ' ' && bytes[i] != '\t' && !is_line_end)
            bytes[i] = '?';
        else if (bytes[i] == 0xc2 && bytes[i + 1] < 0xa0)
            bytes[i] = bytes[i + 1] = '?';
    }
}

static bool write_reply(const struct errand *errand, const struct outcome *outcome,
                        const char *backend, struct error *error) {
    const struct report report = {.backend = backend,
                                  .batch_size = 1,
                                  .seconds = {[PHASE_ROLLOUT] = outcome->rollouts,
                                              [PHASE_SEARCH] = outcome->wall - outcome->rollouts,
                                              [PHASE_TOTAL] = outcome->wall}};
    struct buffer text = {0};
    reply_write(&text, &errand->problem, &outcome->answer, &report);
    if (text.size > 0 && text.data[text.size - 1] != '\n')
        buffer_text(&text, "\n");
    if (!errand->output && isatty(STDOUT_FILENO))
        mask_controls(&text);
    return buffer_save(&text, errand->output, error);
}

static void print_length(const char *before, double length, enum metric metric) {
    if (metric == METRIC_GREAT_CIRCLE)
        fprintf(stderr, "%s%.3f km", before, length / 1e3);
    else
        fprintf(stderr, "%s%.10g", before, length);
}

static void print_summary(const struct request *request, const struct outcome *outcome) {
    const struct answer *answer = &outcome->answer;
    const struct instance *instance = &request->instance;
    fprintf(stderr, "%s of %d stop%s", instance->closed ? "A round trip" : "A path", instance->n,
            instance->n > 1 ? "s" : "");
    print_length(", length ", answer->length, instance->metric);
    if (request->initial_tour)
        print_length(", at first ", answer->initial_length, instance->metric);
    if (request->bound)
        print_length(", and none is shorter than ", answer->lower_bound, instance->metric);
    fprintf(stderr, " (%s, %.3f s%s)\n", METHOD_NAMES[answer->method], outcome->wall,
            !answer->cut_short   ? ""
            : interrupt_signal() ? ", interrupted"
                                 : ", cut short by --time-limit-ms");
}

static bool find_tour(struct errand *errand, struct call *call, struct error *error) {
    if (!output_probe(errand->output, error))
        return false;
    const struct request *request = &errand->problem.request;
    struct engine engine;
    struct outcome outcome;
    engine_open(&engine, &call->solver);
    status_set(&engine.status, "%d stops; Ctrl-C takes the best tour", request->instance.n);
    bool ok = engine_solve(&engine, request, problem_time_limit(&errand->input, &errand->limits),
                           &call->arena, &outcome, error) ||
              fail_on_problem(errand, error);
    status_hide(&engine.status);
    ok = ok && write_reply(errand, &outcome,
                           engine.solver.device ? engine.solver.device->backend : "cpu", error);
    if (ok && engine.status.shown)
        print_summary(request, &outcome);
    status_show(&engine.status);
    engine_close(&engine);
    return ok;
}

// The first stage of solving checks a given tour, turns it to the start, and measures it.
static bool draw_given_tour(struct errand *errand, struct call *call, struct error *error) {
    struct request *request = &errand->problem.request;
    *request = (struct request){.instance = request->instance,
                                .method = METHOD_SEARCH,
                                .initial_tour = request->initial_tour};
    struct job job = {.request = request, .arena = &call->arena};
    if (!solve_begin(&(struct solver){0}, &job, error))
        return error_prefix(error, "%s", errand->tour_path);
    request->initial_tour = NULL;
    job.answer.tour = job.tours;
    job.answer.length = job.answer.initial_length;
    return write_reply(errand, &(struct outcome){.answer = job.answer}, "cpu", error);
}

static bool run_solve(struct call *call, struct error *error) {
    struct errand errand = {0};
    return flags_read(&call->flags, &errand, error) && take_operands(&errand, call, 1, error) &&
           read_problem(&errand, call, error) && find_tour(&errand, call, error);
}

static bool run_plot(struct call *call, struct error *error) {
    struct errand errand = {.format = "svg"};
    return flags_read(&call->flags, &errand, error) && take_operands(&errand, call, 2, error) &&
           output_suits_svg(errand.output, error) && read_problem(&errand, call, error) &&
           (errand.tour_path ? draw_given_tour : find_tour)(&errand, call, error);
}

enum { SOLVING_GROUPS = OPTIONS_METHOD | OPTIONS_PROBLEM | OPTIONS_NETWORK | OPTIONS_THREADS };

const struct command SOLVE = {
    "solve",
    "Put the stops of a CSV, GeoJSON, TSPLIB or JSON file in order",
    "Usage: tour solve [OPTION]... [FILE]\n"
    "Finds a shortest tour of the stops in FILE, or in standard input, and prints it\n"
    "in the same format: the rows of a CSV file or the features of a GeoJSON file in\n"
    "visiting order, a TSPLIB tour, or tourd's reply to a JSON request.\n",
    "Progress and a summary go to standard error if that is a terminal. Ctrl-C ends\n"
    "the search and prints the best tour so far, and a second Ctrl-C quits at once.\n"
    "\nExamples:\n"
    "  tour solve stops.csv -o route.csv\n"
    "  tour solve stops.csv --start-id Depot --closed false -o route.geojson\n"
    "  tour solve pr1002.tsp --effort best --bound --json\n",
    FLAGS,
    COUNT(FLAGS),
    SOLVING_GROUPS | OPTIONS_REPLY,
    run_solve,
};

const struct command PLOT = {
    "plot",
    "Draw a tour as SVG",
    "Usage: tour plot [OPTION]... [FILE [TOUR]]\n"
    "Draws the stops in FILE, or in standard input, and their tour as SVG. TOUR is a\n"
    "TSPLIB tour file. Without one, the problem is solved first, as by tour solve.\n",
    "Examples:\n"
    "  tour plot stops.csv -o route.svg\n"
    "  tour plot a280.tsp a280.opt.tour > a280.svg\n",
    FLAGS,
    PLOT_FLAGS,
    SOLVING_GROUPS,
    run_plot,
};
