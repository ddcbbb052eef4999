/* The component's native events, as PAPI looks them up and lists them. */
#include "native.h"

#include "papi.h"
#include "papi_internal.h"

#include "../counters/cpu.h"
#include "../events/names.h"
#include "../events/parse.h"
#include "preset.h"
#include "status.h"

#include <stdio.h>

/* Not simply the first codes: a forked child that initialises PAPI again keeps its parent's. */
static uint32_t listed[RDPMC_ALIAS_COUNT], listed_count;

int rdpmc_native_list(const struct rdpmc_core *core)
{
    listed_count = 0;
    for (size_t i = 0; i < RDPMC_ALIAS_COUNT; i++) {
        struct rdpmc_event event;
        struct rdpmc_error ignored;

        if (rdpmc_event_parse(&event, rdpmc_aliases[i].name, core, &ignored))
            continue;

        const int32_t code = rdpmc_names_intern(rdpmc_aliases[i].name);
        if (code >= 0)
            listed[listed_count++] = (uint32_t)code;
    }
    return (int)listed_count;
}

int rdpmc_native_enumerate(unsigned int *code, int modifier)
{
    uint32_t next = 0;

    if (modifier == PAPI_ENUM_EVENTS) {
        while (next < listed_count && listed[next] != *code)
            next++;
        next++;
    } else if (modifier != PAPI_ENUM_FIRST) {
        return PAPI_ENOEVNT;
    }
    if (next >= listed_count)
        return PAPI_ENOEVNT;
    *code = listed[next];
    /* Without the name, PAPI would give the event a new code each time that it is listed. */
    _papi_hwi_set_papi_event_string(rdpmc_names_get(*code));
    return PAPI_OK;
}

int rdpmc_native_name_to_code(const char *name, unsigned int *code)
{
    struct rdpmc_event event;
    struct rdpmc_cpu cpu;
    struct rdpmc_operands sum;
    int status = rdpmc_preset_expand(&sum, name, &rdpmc_last_error);

    rdpmc_cpu_detect(&cpu);
    for (uint32_t i = 0; !status && i < sum.count; i++)
        status = rdpmc_event_parse(&event, sum.names[i], cpu.core, &rdpmc_last_error);
    if (status)
        return rdpmc_report(status);

    const int32_t interned = rdpmc_names_intern(name);
    if (interned < 0)
        return PAPI_ENOMEM;
    *code = (unsigned int)interned;
    return PAPI_OK;
}

int rdpmc_native_code_to_name(unsigned int code, char *text, int size)
{
    const char *name = rdpmc_names_get(code);

    if (!name)
        return PAPI_ENOEVNT;
    return snprintf(text, (size_t)size, "%s", name) < size ? PAPI_OK : PAPI_EBUF;
}

int rdpmc_native_code_to_description(unsigned int code, char *text, int size)
{
    const char *name = rdpmc_names_get(code);

    if (!name)
        return PAPI_ENOEVNT;

    const enum rdpmc_alias alias = rdpmc_alias_named(name);
    if (alias == RDPMC_ALIAS_COUNT) {
        snprintf(text, (size_t)size, "%s, read by rdpmc", name);
        return PAPI_OK;
    }

    struct rdpmc_cpu cpu;
    rdpmc_cpu_detect(&cpu);
    rdpmc_core_describe(cpu.core, alias, text, (size_t)size);
    return PAPI_OK;
}
