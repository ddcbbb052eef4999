/* libFuzzer's target for the event parser. The first byte picks the core; the rest is the name. */
#include "papi_component/events/parse.h"

#include <errno.h>
#include <inttypes.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), abort()))

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    setenv("LIBPFM_FORCE_PMU", "bdw", 0);
    REQUIRE(pfm_initialize() == PFM_SUCCESS);
    return 0;
}

static const struct rdpmc_core *core_of_byte(uint8_t byte)
{
    const struct rdpmc_core *core = rdpmc_core_at(byte % 32);

    return core ? core : rdpmc_core_of_model((enum rdpmc_vendor)(byte % 3), 0, 0, false);
}

/* Whatever spelling gave a raw event, perf's spelling of the result gives the same event. */
static void spell_again(const struct rdpmc_event *event, const struct rdpmc_core *core)
{
    static const char *const modifiers[] = {"", "u", "k", "uk"};
    char name[RDPMC_NAME_MAX + 1];
    struct rdpmc_event again;
    struct rdpmc_error error;

    REQUIRE(!(event->config & EVTSEL_CONTROL));
    snprintf(name, sizeof name, "cpu/config=%#" PRIx64 ",config1=%#" PRIx64 "/%s",
             event->config | EVTSEL_ENABLE, event->config1, modifiers[event->domain]);
    REQUIRE(rdpmc_event_parse(&again, name, core, &error) == 0);
    REQUIRE(again.config == event->config && again.config1 == event->config1);
    REQUIRE(again.domain == event->domain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rdpmc_error error = {0};
    struct rdpmc_event event;

    if (size == 0)
        return 0;

    const struct rdpmc_core *core = core_of_byte(data[0]);
    char *name = strndup((const char *)data + 1, size - 1);
    REQUIRE(name);

    const int status = rdpmc_event_parse(&event, name, core, &error);
    REQUIRE(status == 0 || status == -ENOENT || status == -EINVAL || status == -EOPNOTSUPP);
    REQUIRE(status == 0 || (error.code == status && error.cause[0]));

    const struct rdpmc_message message = rdpmc_error_message(&error);
    for (const char *character = message.text; *character; character++)
        REQUIRE(*character >= ' ' && *character <= '~');
    if (status == 0 && event.kind == RDPMC_EVENT_RAW)
        spell_again(&event, core);
    free(name);
    return 0;
}
