#include "core/problem/distributions.h"

#include "core/base/macros.h"
#include "core/problem/projection.h"
#include "core/problem/tour.h"

#include <math.h>
#include <string.h>

static const char *const NAMES[DISTRIBUTION_COUNT] = {
    "uniform",  "cluster",   "mixed", "explosion", "expansion", "rotation",
    "gaussian", "cluster10", "board", "atsp",      "atsp-hcp",  "atsp-sat",
};

// How far an explosion or an expansion reaches.
static const double REACH = 0.3;

const char *distribution_name(enum distribution distribution) {
    return NAMES[distribution];
}

bool distribution_parse(const char *name, enum distribution *distribution, struct error *error) {
    char known[160] = "";
    char *end = known;
    for (int i = 0; i < DISTRIBUTION_COUNT; i++) {
        if (strcmp(name, NAMES[i]) == 0) {
            *distribution = i;
            return true;
        }
        end = stpcpy(stpcpy(end, i ? ", " : ""), NAMES[i]);
    }
    return error_set(error, ERROR_INVALID, "the distribution \"%.40s\" is none of %s", name, known);
}

static struct point uniform_point(struct random *random) {
    double x = random_unit(random);
    return (struct point){x, random_unit(random)};
}

static double exponential(struct random *random, double mean) {
    return -mean * log1p(-random_unit(random));
}

static struct point normal_point(struct random *random, struct point centre, double sigma) {
    double radius = sigma * sqrt(exponential(random, 2));
    double angle = 2 * M_PI * random_unit(random);
    return (struct point){centre.x + radius * cos(angle), centre.y + radius * sin(angle)};
}

static void draw_uniform(struct random *random, struct point *points, int n) {
    for (int i = 0; i < n; i++)
        points[i] = uniform_point(random);
}

// The last cluster takes the points that are left over. GL-POMO's are tight, and in the square.
static void draw_clusters(struct random *random, struct point *points, int n, int clusters,
                          bool tight) {
    for (int cluster = 0, i = 0; cluster < clusters; cluster++) {
        struct point centre = uniform_point(random);
        if (tight)
            centre = (struct point){0.2 + 0.6 * centre.x, 0.2 + 0.6 * centre.y};
        for (int end = cluster == clusters - 1 ? n : i + n / clusters; i < end; i++) {
            struct point p = normal_point(random, centre, tight ? 0.07 : 0.1);
            points[i] = tight ? (struct point){fmin(1, fmax(0, p.x)), fmin(1, fmax(0, p.y))} : p;
        }
    }
}

// Blocks of one or more rows on a common pitch, which may overlap, with gaps and stray points.
static void draw_board(struct random *random, struct point *points, int n) {
    double pitch = (0.1 + 0.6 * random_unit(random)) / sqrt(n);
    double height = 0.3 + 0.7 * random_unit(random), gaps = 0.3 * pow(random_unit(random), 2);
    int longest = 3 + random_below(random, (int)fmin(0.5 / pitch, 30) + 1);
    for (int i = 0; i < n;) {
        struct point corner = uniform_point(random);
        corner = (struct point){pitch * round(corner.x / pitch),
                                pitch * round(height * corner.y / pitch)};
        int columns = 1 + random_below(random, longest);
        int rows = 1 + random_below(random, 1 + random_below(random, longest / 2));
        int spacing = 1 + random_below(random, 3), upright = random_below(random, 2);
        for (int k = 0; k < rows * columns && i < n; k++) {
            int along = k % columns, across = k / columns * spacing;
            if (random_unit(random) >= gaps)
                points[i++] = (struct point){corner.x + pitch * (upright ? across : along),
                                             corner.y + pitch * (upright ? along : across)};
        }
    }
}

// Each mutation moves points, and returns how many.

static int explode(struct random *random, struct point *points, int n) {
    struct point centre = uniform_point(random);
    int moved = 0;
    for (int i = 0; i < n; i++) {
        double dx = centre.x - points[i].x, dy = centre.y - points[i].y, distance = hypot(dx, dy);
        if (distance >= REACH || distance == 0)
            continue;
        double stretch = (REACH + exponential(random, 0.1)) / distance;
        points[i] = (struct point){centre.x + stretch * dx, centre.y + stretch * dy};
        moved++;
    }
    return moved;
}

static int expand(struct random *random, struct point *points, int n) {
    double intercept = random_unit(random);
    double slope = (intercept < 0.5 ? 3 : -3) * random_unit(random);
    struct point normal = {-slope / hypot(1, slope), 1 / hypot(1, slope)};
    int moved = 0;
    for (int i = 0; i < n; i++) {
        double side = normal.x * points[i].x + normal.y * (points[i].y - intercept);
        if (fabs(side) >= REACH)
            continue;
        double step = copysign(REACH + exponential(random, 0.1), side) - side;
        points[i] = (struct point){points[i].x + step * normal.x, points[i].y + step * normal.y};
        moved++;
    }
    return moved;
}

static int rotate(struct random *random, struct point *points, int n) {
    double angle = 2 * M_PI * random_unit(random), c = cos(angle), s = sin(angle);
    struct point shift = uniform_point(random);
    int moved = 0;
    for (int i = 0; i < n; i++) {
        if (random_unit(random) >= 0.4)
            continue;
        struct point p = points[i];
        points[i] = (struct point){c * p.x - s * p.y + shift.x, s * p.x + c * p.y + shift.y};
        moved++;
    }
    return moved;
}

static void draw_mutated(struct random *random, struct point *points, int n,
                         int (*mutate)(struct random *, struct point *, int)) {
    struct random replay = *random;
    draw_uniform(random, points, n);
    if (mutate(random, points, n) < 2)
        draw_uniform(&replay, points, n);
    fit_unit_square(points, n);
}

void distribution_points(enum distribution distribution, int n, struct random *random,
                         struct point *points) {
    switch (distribution) {
    case DISTRIBUTION_CLUSTER:
        draw_clusters(random, points, n, 3, true);
        break;
    case DISTRIBUTION_MIXED:
        draw_clusters(random, points, n / 2, 1, true);
        draw_uniform(random, points + n / 2, n - n / 2);
        break;
    case DISTRIBUTION_EXPLOSION:
        draw_mutated(random, points, n, explode);
        break;
    case DISTRIBUTION_EXPANSION:
        draw_mutated(random, points, n, expand);
        break;
    case DISTRIBUTION_ROTATION:
        draw_mutated(random, points, n, rotate);
        break;
    case DISTRIBUTION_GAUSSIAN:
        for (int i = 0; i < n; i++)
            points[i] = normal_point(random, (struct point){0, 0}, 1);
        break;
    case DISTRIBUTION_BOARD:
        draw_board(random, points, n);
        fit_unit_square(points, n);
        break;
    case DISTRIBUTION_CLUSTER10:
        draw_clusters(random, points, n, 10, false);
        break;
    default:
        draw_uniform(random, points, n);
    }
}

static void draw_shortest_paths(struct random *random, double *matrix, size_t n) {
    for (size_t i = 0; i < n * n; i++)
        matrix[i] = i % (n + 1) ? random_unit(random) : 0;
    for (size_t via = 0; via < n; via++) {
        for (size_t from = 0; from < n; from++) {
            double *row = matrix + from * n, first = row[via];
            for (size_t to = 0; to < n; to++)
                row[to] = MIN(row[to], first + matrix[via * n + to]);
        }
    }
}

// A graph as a matrix of 0 for a leg and 1 for none, with its nodes' order hidden by labels.
struct puzzle {
    int n;
    double *matrix;
    int *label; // [n]
    int *tour;  // [n]: the hidden one, by nodes and in the end by labels
};

static void allow(const struct puzzle *puzzle, int from, int to) {
    puzzle->matrix[(size_t)puzzle->label[from] * puzzle->n + puzzle->label[to]] = 0;
}

static void hide_cycle(struct random *random, const struct puzzle *puzzle) {
    double density = 0.1 + 0.2 * random_unit(random);
    for (int from = 0; from < puzzle->n; from++)
        for (int to = 0; to < puzzle->n; to++)
            if (to == (from + 1) % puzzle->n || random_unit(random) < density)
                allow(puzzle, from, to);
}

// Node `clause` can be visited from between two nodes of a variable's row, but only when the row is
// walked in the direction that makes the literal true. The first literal is true when every row is
// walked forwards, which the labels make as good as any hidden assignment. Returns the node
// after which that walk turns off to the clause.
static int add_clause(struct random *random, const struct puzzle *puzzle, int variables, int width,
                      int clause) {
    int first = random_below(random, variables);
    int second = 1 + random_below(random, variables - 1);
    int third = 1 + random_below(random, variables - 2);
    const int offsets[] = {0, second, third + (third >= second)};
    for (int i = 0; i < 3; i++) {
        int node = (first + offsets[i]) % variables * width + 2 * clause;
        int negated = i > 0 && random_below(random, 2);
        allow(puzzle, node + negated, variables * width + clause);
        allow(puzzle, variables * width + clause, node + !negated);
    }
    return first * width + 2 * clause;
}

static void visit_after(const struct puzzle *puzzle, int before, int node) {
    int place = node;
    for (; puzzle->tour[place - 1] != before; place--)
        puzzle->tour[place] = puzzle->tour[place - 1];
    puzzle->tour[place] = node;
}

// Each variable is a row of two nodes a clause, to be walked either way. The nodes that are left
// over, where n is not 2vc + c, form a chain from the last row back to the first.
static void hide_formula(struct random *random, const struct puzzle *puzzle) {
    int n = puzzle->n, variables = MAX(3, (int)lround(sqrt(0.7 * n)));
    int clauses = n / (2 * variables + 1), width = 2 * clauses, used = variables * width + clauses;
    for (int clause = 0; clause < clauses; clause++)
        visit_after(puzzle, add_clause(random, puzzle, variables, width, clause),
                    variables * width + clause);
    for (int node = used; node < n - 1; node++)
        allow(puzzle, node, node + 1);
    for (int row = 0; row < variables * width; row += width) {
        for (int node = row; node < row + width - 1; node++) {
            allow(puzzle, node, node + 1);
            allow(puzzle, node + 1, node);
        }
        int next = (row + width) % (variables * width);
        for (int ends = 0; ends < 4; ends++) {
            int from = row + ends / 2 * (width - 1), to = next + ends % 2 * (width - 1);
            bool by_chain = next == 0 && used < n;
            allow(puzzle, from, by_chain ? used : to);
            allow(puzzle, by_chain ? n - 1 : from, to);
        }
    }
}

static void draw_puzzle(struct random *random, const struct puzzle *puzzle, bool formula) {
    size_t n = puzzle->n;
    for (size_t i = 0; i < n * n; i++)
        puzzle->matrix[i] = i % (n + 1) != 0;
    for (int i = 0; i < puzzle->n; i++)
        puzzle->label[i] = puzzle->tour[i] = i;
    random_shuffle(random, puzzle->label, puzzle->n);
    (formula ? hide_formula : hide_cycle)(random, puzzle);
    for (int i = 0; i < puzzle->n; i++)
        puzzle->tour[i] = puzzle->label[puzzle->tour[i]];
}

bool distribution_draw(enum distribution distribution, int n, struct random *random,
                       struct arena *arena, struct instance *instance, struct error *error) {
    const int *hidden = NULL;
    return distribution_draw_hidden(distribution, n, random, arena, instance, &hidden, error);
}

bool distribution_draw_hidden(enum distribution distribution, int n, struct random *random,
                              struct arena *arena, struct instance *instance, const int **hidden,
                              struct error *error) {
    *hidden = NULL;
    int least = distribution == DISTRIBUTION_ATSP_SAT ? 7 : 1;
    if (n < least)
        return error_set(error, ERROR_INVALID, "the size must be at least %d for %s", least,
                         NAMES[distribution]);
    if (!distribution_is_matrix(distribution)) {
        struct point *points = ARENA_NEW(arena, struct point, n);
        if (!points)
            return error_no_memory(error);
        distribution_points(distribution, n, random, points);
        *instance = instance_of_points(points, n, METRIC_EUCLIDEAN);
        return true;
    }
    struct puzzle puzzle = {n, ARENA_NEW(arena, double, (size_t)n *n), ARENA_NEW(arena, int, n),
                            ARENA_NEW(arena, int, n)};
    if (!puzzle.matrix || !puzzle.label || !puzzle.tour)
        return error_no_memory(error);
    *instance = instance_of_matrix(puzzle.matrix, n);
    if (distribution == DISTRIBUTION_ATSP) {
        draw_shortest_paths(random, puzzle.matrix, n);
    } else {
        draw_puzzle(random, &puzzle, distribution == DISTRIBUTION_ATSP_SAT);
        tour_orient(instance, puzzle.tour);
        *hidden = puzzle.tour;
    }
    return true;
}
