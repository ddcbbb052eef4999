/* LD_LIBRARY_PATH for a program that is to get stock PAPI. */
#include "library_path.h"

#include "home.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

const char *library_path_without_ours(void)
{
    const struct path ours = home_path("lib");
    g_auto(GStrv) folders = g_strsplit(text_join(getenv("LD_LIBRARY_PATH"), "", ""), ":", -1);
    const char *kept = "";
    char resolved[PATH_MAX];

    for (char **folder = folders; *folder; folder++) {
        if (realpath(*folder, resolved) && strcmp(resolved, ours.text) != 0)
            kept = text_join(kept, ":", text_keep(resolved));
    }
    return kept;
}
