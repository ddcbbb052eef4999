/* An error matters if it exceeds a few events and a small share of the truth. */
#include "verdict.h"

#include "vpmu.h"

#define NEGLIGIBLE_COUNT 8
#define NEGLIGIBLE_PERCENT 2

static double error_of(const struct audit_row *row)
{
    return row->figures[AUDIT_REPORTED] - row->figures[AUDIT_TRUE];
}

static bool matters(const struct audit_row *row, double error)
{
    return fabs(error) > MAX(NEGLIGIBLE_COUNT, row->figures[AUDIT_TRUE] * NEGLIGIBLE_PERCENT / 100);
}

/* The kernel's code can at worst empty the L1D. */
static enum audit_advice advice_for(const struct audit_row *row, double l1d_lines)
{
    const double hidden = row->lower_bound ? l1d_lines : 0;

    if (!matters(row, fabs(error_of(row)) + hidden))
        return ADVICE_NOTHING;
    if (!row->depends_on_caches)
        return ADVICE_TWO_COPIES;
    return row->api == API_LIKWID || row->is_static || row->has_fast_path ? ADVICE_INLINE_READER
                                                                          : ADVICE_DROP_IN;
}

/* False misses come before the API's own instructions, which are easy to subtract. */
static uint32_t rank_of(const struct audit_row *row)
{
    if (matters(row, error_of(row)))
        return row->depends_on_caches ? 3 : 2;
    return row->advice != ADVICE_NOTHING;
}

static double share_of(const struct audit_row *row)
{
    return fabs(error_of(row)) / (fabs(row->figures[AUDIT_TRUE]) + NEGLIGIBLE_COUNT);
}

static bool is_worse(const struct audit_row *row, const struct audit_row *than)
{
    return rank_of(row) != rank_of(than) ? rank_of(row) > rank_of(than)
                                         : share_of(row) > share_of(than);
}

static const char *remedy_for(const struct audit_row *row)
{
    switch (row->advice) {
    case ADVICE_DROP_IN:
        return "Run the program in drop-in mode, which needs no change to it: 'pmc-compare exec "
               "--drop-in'. 'audit --drop-in' shows what error is left.";
    case ADVICE_TWO_COPIES:
        return "That is the API's own work. Use two-copies: measure the region's code twice in a "
               "row and once, and subtract.";
    case ADVICE_INLINE_READER:
        return text_printf("%s For exact counts, use the inline reader of papi_rdpmc.h.",
                           row->api == API_LIKWID ? "Drop-in mode is for PAPI only."
                           : row->is_static       ? "Drop-in mode needs the shared libpapi."
                                                  : "These calls take the fast path already.");
    default:
        return text_printf("Nothing needs doing: no error exceeds both %d events and %d%% of the "
                           "truth.",
                           NEGLIGIBLE_COUNT, NEGLIGIBLE_PERCENT);
    }
}

void verdict_give(struct result *result)
{
    const struct audit_row *worst = NULL;

    LIST_FOR_EACH (row, result->regions) {
        if (row->status != STATUS_OK)
            continue;
        row->advice = advice_for(row, result->host.l1d.bytes / VPMU_LINE_BYTES);
        if (!worst || is_worse(row, worst))
            worst = row;
    }
    if (!worst) {
        result_conclude(result, "No event of any region could be audited.");
        return;
    }
    result_conclude(
        result, "The worst region is '%s': %s reports %s %s a call, where the truth is %s%s.",
        worst->region, worst->api == API_LIKWID ? "LIKWID" : "PAPI",
        text_number(worst->figures[AUDIT_REPORTED]), worst->event,
        text_number(worst->figures[AUDIT_TRUE]),
        worst->lower_bound ? "; on hardware its system calls will add to that error" : "");
    result_conclude(result, "%s", remedy_for(worst));
}
