/* Which libpapi a program gets, by LD_LIBRARY_PATH and LD_PRELOAD. */
#include "library_path.h"

#include "home.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

#define FRONT_FOLDER "drop-in"
#define FRONT "libpapi-rdpmc.so"
#define PRELOAD_SEPARATORS ": "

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

const char *preloads_without_ours(void)
{
    g_auto(GStrv) items =
        g_strsplit_set(text_join(getenv("LD_PRELOAD"), "", ""), PRELOAD_SEPARATORS, -1);
    const char *kept = "";

    for (char **item = items; *item; item++) {
        if (!g_str_has_suffix(*item, FRONT))
            kept = text_join(kept, ":", text_keep(*item));
    }
    return kept;
}

/* LD_PRELOAD cannot hold a path with a space, but LD_LIBRARY_PATH can. */
struct drop_in_library drop_in_library(void)
{
    const char *folder = text_keep(home_path(FRONT_FOLDER).text);

    return strpbrk(folder, PRELOAD_SEPARATORS)
               ? (struct drop_in_library){FRONT, folder}
               : (struct drop_in_library){text_join(folder, "/", FRONT), ""};
}
