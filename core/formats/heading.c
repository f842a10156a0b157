#include "core/formats/heading.h"

#include "core/base/macros.h"

#include <ctype.h>
#include <string.h>

enum { MAX_HEADING = 256 }; // anything longer is a note

const char *const ROLE_NAMES[ROLES] = {"x", "y", "lon", "lat"};

// Lists of words have a space on both sides of each.
static const char *const SPELLINGS[ROLES] = {" x xcoord xpos xdim easting ",
                                             " y ycoord ypos ydim northing ",
                                             " lon lng long longitude ", " lat latitude "};

// A lone letter means many things, so only these may stand beside an x or a y.
static const char PLACE_WORDS[] =
    " coord coords coordinate pos position point loc location mid center centre ";
static const char UNITS[] = " mm cm m km in inch mil mils ft px ";

// As KiCad, EasyEDA, SolidWorks and Inventor spell them.
static const char *const CAD_HEADINGS[] = {"PosX", "Mid X", "X LOC", "XDIM"};

// In lower case and between spaces, as the lists have it. One that is cut short is in no list.
struct listed_word {
    char text[16];
};

static bool is_no_break_space(const char *at) {
    return strncmp(at, "\u00a0", 2) == 0;
}

static bool is_letter(const char *at) {
    return isalnum((unsigned char)*at) || ((*at & 0x80) && !is_no_break_space(at));
}

// Words part at signs and at capitals: stop_lat, Latitude (deg), PosX.
static bool take_word(const char **rest, struct listed_word *word) {
    const char *at = *rest;
    while (*at && !is_letter(at))
        at += is_no_break_space(at) ? 2 : 1;
    if (!*at)
        return false;
    *word = (struct listed_word){" "};
    size_t size = 1;
    do {
        if (size < sizeof word->text - 2)
            word->text[size++] = (char)tolower((unsigned char)*at);
        at++;
    } while (is_letter(at) && !(isupper((unsigned char)*at) && islower((unsigned char)at[-1])));
    word->text[size] = ' ';
    *rest = at;
    return true;
}

static int count_words(const char *heading, const char *list) {
    if (strnlen(heading, MAX_HEADING) == MAX_HEADING)
        return 0;
    int count = 0;
    for (struct listed_word word; take_word(&heading, &word);)
        count += strstr(list, word.text) != NULL;
    return count;
}

enum match heading_match(const char *heading, enum role role) {
    if (count_words(heading, SPELLINGS[role]) != 1)
        return MATCH_NONE;
    enum match match = MATCH_WHOLE;
    for (struct listed_word word; take_word(&heading, &word);) {
        if (strstr(SPELLINGS[role], word.text))
            continue;
        if (role < ROLE_LON && !strstr(PLACE_WORDS, word.text) && !strstr(UNITS, word.text))
            return MATCH_NONE;
        match = MATCH_WORD;
    }
    return match;
}

bool heading_rules_out_degrees(const char *heading) {
    for (int i = 0; i < COUNT(CAD_HEADINGS); i++)
        if (strcmp(heading, CAD_HEADINGS[i]) == 0)
            return true;
    return count_words(heading, UNITS) > 0;
}
