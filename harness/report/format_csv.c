/* CSV, for spreadsheets. */
#include "format.h"

static int write_csv(const struct rendering *rendering, struct rdpmc_error *error)
{
    (void)error;
    result_save_csv(rendering->out, rendering->results, rendering->result_count);
    return 0;
}

FORMAT(.name = "csv", .write = write_csv, .joins_rows = true);
