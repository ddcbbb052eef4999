/* For each of these, tests/audit/advice.sh follows it and sees the error go. */
#include "remedies.h"

#define USE_INLINE_READER "For exact counts, use the inline reader of papi_rdpmc.h."

static struct advice_row advise(enum audit_advice advice, const char *text)
{
    return (struct advice_row){advice, text, {0}};
}

static struct advice_row against_pollution(const struct audit_row *row)
{
    const char *library = row->api == API_LIKWID ? "liblikwid" : "libpapi";

    if (row->api == API_LIKWID && row->reach == REACH_SERVING && row->lower_bound)
        return advise(
            ADVICE_INLINE_READER,
            "Drop-in mode has left these markers to LIKWID, and said why. " USE_INLINE_READER);
    switch (row->reach) {
    case REACH_SERVES:
        return advise(ADVICE_DROP_IN,
                      "Run the program in drop-in mode, which needs no change to it: 'pmc-compare "
                      "exec --drop-in'. 'audit --drop-in' shows what error is left.");
    case REACH_ONLY_READS:
        return advise(ADVICE_DROP_IN, "With this many events, PAPI_start makes system calls even "
                                      "in drop-in mode. Count between two PAPI_read calls instead, "
                                      "and run the program with 'pmc-compare exec --drop-in'.");
    case REACH_SERVING:
        return advise(ADVICE_INLINE_READER,
                      "These calls take the fast path already. " USE_INLINE_READER);
    case REACH_NOT_STATIC:
        return advise(ADVICE_INLINE_READER,
                      text_printf("Drop-in mode needs the shared %s. " USE_INLINE_READER, library));
    case REACH_NOT_EMBEDDED:
        return advise(ADVICE_SHARED_PAPI,
                      text_printf("%s is linked into %s, where drop-in mode cannot reach it. "
                                  "Build that with the shared %s, and then run the program "
                                  "with 'pmc-compare exec --drop-in'.",
                                  row->api == API_LIKWID ? "LIKWID" : "PAPI",
                                  row->library ? basename(row->library) : "a library", library));
    default:
        return advise(
            ADVICE_INLINE_READER,
            "Drop-in mode does not serve a set that is multiplexed, inherited or attached, "
            "or has a software event. " USE_INLINE_READER);
    }
}

static struct advice_row against_set_up(const struct audit_row *row)
{
    const char *function = row->set_up ? row->set_up : "The API's set-up";

    return advise(ADVICE_WARM_LATER,
                  strstr(function, "hl_region_begin")
                      ? "A thread's first region sets PAPI up, which evicted the data. Begin and "
                        "end an empty region first, and warm the data afterwards."
                      : text_printf("%s evicted the data. Set the counters up first, and warm the "
                                    "data afterwards.",
                                    function));
}

struct advice_row remedy_for(const struct audit_row *row, enum audit_cause cause)
{
    switch (cause) {
    case CAUSE_POLLUTION:
        return against_pollution(row);
    case CAUSE_OVERHEAD:
        return advise(ADVICE_TWO_COPIES,
                      "That is the API's own work. Use two-copies: count the region's code run "
                      "twice in a row, and subtract the count of one run.");
    case CAUSE_SET_UP:
        return against_set_up(row);
    case CAUSE_NESTED:
        return advise(ADVICE_UNNEST,
                      "The region counts the API's calls inside it, such as those of inner "
                      "regions. Measure the outer region in a run without them.");
    case CAUSE_LAYER:
        return advise(ADVICE_INLINE_READER,
                      "The layer's own bookkeeping evicts the data, and drop-in "
                      "mode does not shrink that. " USE_INLINE_READER);
    case CAUSE_FIRST_CALL:
        return advise(ADVICE_SKIP_FIRST, "Only a thread's first call is wrong. Leave it out.");
    case CAUSE_OTHER_THREADS:
        return advise(
            ADVICE_EACH_THREAD,
            "A counter sees only its own thread. If the other threads' work belongs to "
            "the region, count it in each thread, inside the parallel section, and add up.");
    case CAUSE_MULTIPLEXED:
        return advise(
            ADVICE_FEWER_EVENTS,
            "The set is multiplexed, so each count is scaled up from a part of the time. "
            "Without multiplexing, count the events that fit the counters, and the others "
            "in further runs.");
    case CAUSE_REMOVED_EVENT:
        return advise(ADVICE_NEW_SET,
                      "Stock PAPI miscounts a set from which an event was removed. Empty the set "
                      "with PAPI_cleanup_eventset instead, and add the events that stay.");
    case CAUSE_UNEXPLAINED:
        return advise(ADVICE_UNKNOWN,
                      row->api == API_LIKWID
                          ? "LIKWID's own work cannot explain that. It counts a CPU, which another "
                            "thread or its daemon may have shared."
                          : "PAPI's own work cannot explain that, and the cause is not known. Do "
                            "not rely on this count.");
    default:
        return advise(ADVICE_NOTHING, NULL);
    }
}
