/* JSON with a row a line: small, and still fit for grep and diff. */
#include "format.h"

static int write_json(const struct rendering *rendering, struct rdpmc_error *error)
{
    (void)error;
    result_save_json(rendering->out, rendering->results[0]);
    return 0;
}

FORMAT(.name = "json", .write = write_json);
