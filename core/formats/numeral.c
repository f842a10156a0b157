#include "core/formats/numeral.h"

#include "core/base/macros.h"
#include "core/formats/number.h"

#include <ctype.h>
#include <string.h>

struct plain {
    char text[MAX_NUMBER_SIZE + 1];
    size_t size;
};

static const struct stand_in {
    const char *sign;
    char plain;
} STAND_INS[] = {{"\u2212", '-'}, {"\u2013", '-'},  {"\u00a0", ' '}, {"\u202f", ' '},
                 {"\u2009", ' '}, {"\u2019", '\''}, {"\u00b0", '^'}, {"\u00ba", '^'}};

static const char DEGREE_SIGN = '^';

static char take_character(const char **cell) {
    for (int i = 0; (**cell & 0x80) && i < COUNT(STAND_INS); i++) {
        size_t size = strlen(STAND_INS[i].sign);
        if (strncmp(*cell, STAND_INS[i].sign, size) == 0) {
            *cell += size;
            return STAND_INS[i].plain;
        }
    }
    const char c = *(*cell)++;
    return (char)(c == DEGREE_SIGN ? '?' : (unsigned char)c < ' ' ? ' ' : c);
}

static void trim_end(struct plain *plain) {
    while (plain->size > 0 && plain->text[plain->size - 1] == ' ')
        plain->size--;
    plain->text[plain->size] = '\0';
}

// In ASCII, without spaces round it or the apostrophe by which a spreadsheet marks text.
static bool make_plain(const char *cell, struct plain *plain) {
    *plain = (struct plain){0};
    while (*cell && plain->size < MAX_NUMBER_SIZE) {
        const char c = take_character(&cell);
        if (plain->size > 0 || (c != ' ' && c != '\''))
            plain->text[plain->size++] = c;
    }
    trim_end(plain);
    return plain->size > 0 && *cell == '\0';
}

static size_t digits_at(const char *text) {
    size_t count = 0;
    while (isdigit((unsigned char)text[count]))
        count++;
    return count;
}

static void drop_groups(struct plain *plain, char decimal) {
    char *to = plain->text + (*plain->text == '-' || *plain->text == '+');
    const size_t first = digits_at(to);
    if (first == 0 || first > 3 || *to == '0')
        return;
    to += first;
    const char mark = *to, *from = to;
    if (mark == decimal || !mark || !strchr("., '", mark))
        return;
    for (; *from == mark && digits_at(from + 1) == 3; from += 4, to += 3)
        memmove(to, from + 1, 3);
    memmove(to, from, strlen(from) + 1);
    plain->size -= from - to;
}

static bool read_plain(struct plain *plain, char decimal, double *number) {
    if (decimal == ',') {
        char *comma = strchr(plain->text, ',');
        if (strchr(plain->text, '.') || (comma && digits_at(comma + 1) == 0))
            return false;
        if (comma)
            *comma = '.';
    }
    return number_read(plain->text, plain->size, number);
}

const char *numeral_unit(const char *cell) {
    static const char *const units[] = {"", "mm", "mil", "in"};
    const size_t size = strlen(cell);
    for (int i = 1; size > 0 && isalpha((unsigned char)cell[size - 1]) && i < COUNT(units); i++)
        if (size >= strlen(units[i]) && strcmp(cell + size - strlen(units[i]), units[i]) == 0)
            return units[i];
    return units[0];
}

bool numeral_read(const char *cell, char decimal, double *number) {
    struct plain plain;
    if (decimal == '.' && number_read(cell, strlen(cell), number))
        return true;
    if (!make_plain(cell, &plain))
        return false;
    plain.size -= MIN(strlen(numeral_unit(cell)), plain.size);
    trim_end(&plain);
    drop_groups(&plain, decimal);
    return read_plain(&plain, decimal, number);
}

bool numeral_read_degrees(const char *cell, const char *sides, double *degrees) {
    struct plain plain;
    if (number_read(cell, strlen(cell), degrees))
        return true;
    if (!make_plain(cell, &plain))
        return false;
    const char *side = strchr(sides, toupper((unsigned char)plain.text[plain.size - 1]));
    if (side && *plain.text == '-')
        return false;
    plain.size -= side != NULL;
    trim_end(&plain);
    plain.size -= plain.size > 0 && plain.text[plain.size - 1] == DEGREE_SIGN;
    trim_end(&plain);
    if (!read_plain(&plain, strchr(plain.text, ',') ? ',' : '.', degrees))
        return false;
    *degrees = side == sides + 1 ? -*degrees : *degrees;
    return true;
}

bool numeral_is_number(const char *cell) {
    double number = 0;
    if (isalpha((unsigned char)*cell))
        return false;
    return numeral_read(cell, '.', &number) || numeral_read(cell, ',', &number) ||
           numeral_read_degrees(cell, "NS", &number) || numeral_read_degrees(cell, "EW", &number);
}
