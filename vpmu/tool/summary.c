/* The totals need no counter, so they can be compared with another simulator's. */
#include "summary.h"

#include "cache.h"
#include "machine.h"
#include "output.h"

static const struct {
    const char *name;
    uint16_t config;
} events[] = {
    {"instructions", 0x00c0},   {"branches", 0x00c4},        {"loads", 0x81d0},
    {"stores", 0x82d0},         {"l1d_load_misses", 0x08d1}, {"l1d_replacements", 0x0151},
    {"l2_load_misses", 0x10d1}, {"llc_references", 0x4f2e},  {"llc_misses", 0x412e},
    {"l1i_misses", 0x0280},
};

static void put_field(XArray *text, const char *name, uint64_t value)
{
    VG_(xaprintf)(text, ", \"%s\": %lu", name, value);
}

void summary_write(void)
{
    static struct tallies reported;
    static int32_t reporter;
    struct tallies work;

    if (!machine.settings.summary[0])
        return;
    /* A forked child's totals start from nothing. */
    for (uint32_t i = 0; i < TALLY_COUNT; i++)
        work.of[i] = totals.of[i] - (reporter == VG_(getpid)() ? reported.of[i] : 0);
    reported = totals;
    reporter = VG_(getpid)();

    XArray *text = output_begin();
    VG_(xaprintf)(text, "{\"source\": \"virtual\", \"pid\": %d", reporter);
    for (size_t i = 0; i < LENGTH(events); i++)
        put_field(text, events[i].name, model_count(model_of_evtsel(events[i].config), &work));
    put_field(text, "l1d_store_misses", work.of[TALLY_STORE_MISSES]);
    put_field(text, "repeats", work.of[TALLY_REPEATS]);
    VG_(xaprintf)(text, "}\n");
    output_append(text, machine.settings.summary);
}
