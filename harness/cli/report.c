/* report: draws saved results again. */
#include "command.h"

static int run(struct invocation *invocation, struct rdpmc_error *error)
{
    return output_write_saved(&invocation->output, invocation->operands,
                              (size_t)invocation->operand_count, error);
}

const struct command command_report = {
    .name = "report",
    .operands = "FILE...",
    .summary = "Draw saved results again, or several side by side",
    .examples = "  pmc-compare report saved.json --output report.html\n"
                "  mpirun pmc-compare --output 'survey-%h-%r.json'\n"
                "  pmc-compare report survey-*.json\n",
    .options = OPTIONS_OUTPUT,
    .operands_min = 1,
    .operands_max = OPERANDS_ANY,
    .run = run,
};
