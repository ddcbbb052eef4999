/* PAPI's presets behind the component's prefix. */
#include "preset.h"

#include "papi.h"
#include "papi_internal.h"
#include "papi_vector.h"

#include "../events/event.h"
#include "../events/names.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define PRESET_PREFIX "PAPI_"

_Static_assert(PAPI_EVENTS_IN_DERIVED_EVENT <= RDPMC_OPERANDS_MAX, "PAPI has more operands");

static const char *derivation_of(const hwi_presets_t *preset)
{
    switch (preset->derived_int) {
    case NOT_DERIVED:
        return "NOT_DERIVED";
    case DERIVED_ADD:
        return "DERIVED_ADD";
    case DERIVED_SUB:
        return "DERIVED_SUB";
    case DERIVED_POSTFIX:
        return "DERIVED_POSTFIX";
    default:
        return "";
    }
}

static const hwi_presets_t *find_preset(const char *name, size_t length)
{
    for (size_t i = 0; i < PAPI_MAX_PRESET_EVENTS; i++) {
        const char *symbol = _papi_hwi_presets[i].symbol;

        if (symbol && !strncasecmp(symbol, name, length) && !symbol[length])
            return &_papi_hwi_presets[i];
    }
    return NULL;
}

static int add_operand(struct rdpmc_operands *sum, const char *name, const char *modifiers,
                       struct rdpmc_error *error)
{
    char whole[2 * RDPMC_NAME_MAX];

    snprintf(whole, sizeof whole, "%s%s", name, modifiers);

    const int32_t code = rdpmc_names_intern(whole);
    if (code < 0)
        return rdpmc_fail(error, -ENOMEM, "out of memory");
    sum->names[sum->count++] = rdpmc_names_get((uint32_t)code);
    return 0;
}

int rdpmc_preset_expand(struct rdpmc_operands *sum, const char *name, struct rdpmc_error *error)
{
    const size_t length = strcspn(name, ":");
    const hwi_presets_t *preset =
        strncasecmp(name, PRESET_PREFIX, strlen(PRESET_PREFIX)) ? NULL : find_preset(name, length);

    *sum = (struct rdpmc_operands){.count = !preset, .names = {name}, .weights = {1}};
    if (!preset)
        return 0;
    if (_papi_hwd[0]->cmp_info.disabled)
        return rdpmc_fail(
            error, -ENOENT, "%s is defined by PAPI's %s component, which is disabled: %s",
            preset->symbol, _papi_hwd[0]->cmp_info.name, _papi_hwd[0]->cmp_info.disabled_reason);
    if (!preset->count)
        return rdpmc_advise(
            rdpmc_error_set(error, -ENOENT, "PAPI does not define %s for this CPU", preset->symbol),
            "papi_avail -a lists the presets that it does");
    if (!rdpmc_formula_weights(derivation_of(preset), preset->postfix, sum->weights))
        return rdpmc_advise(
            rdpmc_error_set(error, -EOPNOTSUPP, "%s is not a sum of events", preset->symbol),
            "add its parts");
    for (uint32_t i = 0; i < preset->count; i++) {
        if (add_operand(sum, preset->name[i], name + length, error))
            return error->code;
    }
    return 0;
}
