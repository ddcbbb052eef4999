/* The program's parts lie beside it, in the build folder and once installed. */
#ifndef HOME_H
#define HOME_H

#include <limits.h>
#include <stdbool.h>

struct path {
    char text[PATH_MAX];
};

struct path home_path(const char *name);
bool home_has(const char *name);

#endif
