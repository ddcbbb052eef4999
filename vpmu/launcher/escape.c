/* All but printable ASCII becomes \xNN. */
#include "escape.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

const char *escaped(const char *name)
{
    static char text[PATH_MAX];
    size_t length = 0;

    for (; *name && length + sizeof "\\xff" < sizeof text; name++)
        length += (size_t)sprintf(text + length, *name < ' ' || *name > '~' ? "\\x%02x" : "%c",
                                  (uint8_t)*name);
    return text;
}
