/* The questions that the program answers. Each function fills a blank result, and returns 0;
 * -EINVAL for wrong usage or input; -ENODATA if its rows only say why nothing could be measured; or
 * another negative errno. A session is open, and has not yet chosen its source. */
#ifndef ANALYSIS_H
#define ANALYSIS_H

#include "measure/session.h"
#include "result/result.h"

/* The code of a verdict: a count is beyond its limit. */
#define ERROR_GREW (-ECANCELED)

/* What the command line asks for. */
struct request {
    struct settings settings;
    struct session session;
    const char *cpu_model;
    char **operands;
    size_t operand_count;
    bool reports_to_stdout;
    LIST(struct kernel_source) kernel_sources; /* the settings have the last of them */

    /* timing's --group and --seconds; 0 if not given */
    uint32_t timed_events;
    double timed_seconds;

    /* audit's */
    text_list layers;
    const char *callgrind;

    /* count's and audit's */
    const char *baseline, *limits;
    struct rdpmc_error verdict; /* a failure that is to follow the whole result */
};

typedef int analysis_function(struct result *result, struct request *request,
                              struct rdpmc_error *error);

analysis_function analyse_run, analyse_sweep, analyse_timing, analyse_doctor, analyse_explain,
    analyse_list, analyse_count;

/* Of the program in the operands. It opens the session itself. */
analysis_function analyse_audit;

/* Of the first method in the settings. */
analysis_function analyse_blame;

/* Which saved results stand out, and their figures side by side. Fills a blank result of the kind
 * RESULT_REPORT. */
void compare_results(struct result *comparison, struct result *const *results, size_t count);

/* Sets the one command that brings back the methods that could not run, if there is one. */
void missing_methods_describe(struct result *result, const struct session *session);

#endif
