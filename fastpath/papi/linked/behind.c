/* Behind the front in our own libpapi: PAPI with the rdpmc component, in the same library. */
#include "plain.h"

#include "papi_component/papi/control.h"
#include "papi_component/papi/status.h"

#include <dlfcn.h>

#define PLAIN(name) .name = plain_PAPI_##name,
#define SAME(name) .name = PAPI_##name,
static const struct papi_calls calls = {EACH_LOW_LEVEL_CALL(PLAIN) EACH_HIGH_LEVEL_CALL(PLAIN)
                                            EACH_OTHER_CALL(SAME)};

const struct papi_calls *behind_found = &calls;

const struct papi_calls *behind_find(void)
{
    return &calls;
}

__typeof__(PAPI_library_init) *behind_other_init(uintptr_t caller)
{
    (void)caller;
    return NULL;
}

bool behind_wants_drop_in(void)
{
    return false;
}

bool behind_has_front(void)
{
    return false;
}

bool behind_calls_front(void)
{
    return true;
}

/* PAPI's code is in the front's own object. */
bool behind_has_code(const struct link_map *object)
{
    (void)object;
    return false;
}

uintptr_t behind_libpfm4(const char *name)
{
    return (uintptr_t)dlsym(RTLD_DEFAULT, name);
}

int behind_report(int status, const struct rdpmc_error *error)
{
    if (status)
        rdpmc_last_error = *error;
    return rdpmc_report(status);
}

static struct rdpmc_control *control_of(int set)
{
    const EventSetInfo_t *info = PAPI_is_initialized() ? _papi_hwi_lookup_EventSet(set) : NULL;

    return info && info->CmpIdx >= 0 && _papi_hwd[info->CmpIdx] == &_rdpmc_vector ? info->ctl_state
                                                                                  : NULL;
}

struct rdpmc_set *behind_component_counters(int set)
{
    struct rdpmc_control *control = control_of(set);

    return control ? &control->set : NULL;
}

bool behind_component_terms(int set, int native, int32_t weight, uint32_t value,
                            struct rdpmc_sums *sums)
{
    const struct rdpmc_control *control = control_of(set);
    bool has_event = false;

    for (uint32_t i = 0; i < control->sums.count; i++) {
        const struct rdpmc_term *term = &control->sums.terms[i];

        if (control->papi_codes[term->value] != native)
            continue;
        has_event = true;
        if (!rdpmc_sums_add_term(sums, value, term->counter, weight * term->weight))
            return false;
    }
    return has_event;
}

const char *behind_component_error(void)
{
    return papi_rdpmc_last_error();
}
