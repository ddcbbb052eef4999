/* This process's place in a parallel job. */
#include "rank.h"

#include "vpmu.h"

#include <glib.h>

int64_t process_rank(void)
{
    static const char *const variables[] = {VPMU_RANK_VARIABLES};

    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *text = g_getenv(variables[i]);
        gint64 rank;

        if (text && g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &rank, NULL))
            return rank;
    }
    return -1;
}
