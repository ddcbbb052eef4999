/* The program's parts lie beside it, in the build folder and once installed. */
#include "home.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct path home_path(const char *name)
{
    struct path path = {""};
    char *slash = readlink("/proc/self/exe", path.text, sizeof path.text - 1) > 0
                      ? strrchr(path.text, '/')
                      : NULL;
    char *end = slash ? slash + 1 : path.text;

    snprintf(end, sizeof path.text - (size_t)(end - path.text), "%s", name);
    return path;
}

bool home_has(const char *name)
{
    const struct path path = home_path(name);

    return access(path.text, F_OK) == 0;
}
