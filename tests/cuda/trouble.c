// Trouble that a test asks for from outside the process.
#include "tests/cuda/stand_in.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool stand_in_has_trouble(const char *name) {
    const char *path = getenv("STAND_IN_TROUBLE");
    FILE *file = path ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    char text[32];
    const bool has = fgets(text, sizeof text, file) && strcmp(text, name) == 0;
    fclose(file);
    return has;
}

void stand_in_hang_while(const char *name) {
    while (stand_in_has_trouble(name))
        usleep(1000);
}
