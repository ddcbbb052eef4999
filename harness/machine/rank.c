/* This process's place in a parallel job. */
#include "rank.h"

#include <glib.h>

int64_t process_rank(void)
{
    /* MPI's come first: under mpirun in a batch job, every rank inherits one SLURM_PROCID. */
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
        "PALS_RANKID",          "SLURM_PROCID",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *text = g_getenv(variables[i]);
        gint64 rank;

        if (text && g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &rank, NULL))
            return rank;
    }
    return -1;
}
