/* Reads PAPI_EVENTS as PAPI does, and tries each event beside those before it. */
#include "region_events.h"

#include "changes.h"
#include "fastpath/notice.h"
#include "plan.h"

#include <stdlib.h>
#include <string.h>

#define OWN_PREFIX "rdpmc:::"
#define DEFAULT_EVENT "PAPI_TOT_CYC"

struct trial {
    struct region_events *events;
    int set, component; /* of the first event that can be counted */
    bool is_multiplexed;
};

/* Whether the name asked for instant values. */
static bool remove_spaces_and_type(char *name)
{
    char *end = name;

    for (const char *byte = name; *byte; byte++) {
        if (*byte != ' ')
            *end++ = *byte;
    }
    *end = '\0';

    char *type = strchr(name, '=');
    const bool is_instant = type && !strcmp(type, "=instant");
    if (is_instant || (type && !strcmp(type, "=delta")))
        *type = '\0';
    return is_instant;
}

/* NULL if the event can be counted by itself. */
static const char *why_not_alone(const char *name)
{
    const bool is_own = !strncmp(name, OWN_PREFIX, strlen(OWN_PREFIX));
    const int index = is_own ? behind()->get_component_index("rdpmc") : 0;
    const PAPI_component_info_t *component = index < 0 ? NULL : behind()->get_component_info(index);
    int set = PAPI_NULL, code = PAPI_create_eventset(&set);

    if (code == PAPI_OK)
        code = PAPI_add_named_event(set, name);
    if (set != PAPI_NULL)
        changes_discard_set(set);
    if (code == PAPI_OK)
        return NULL;
    if (!component)
        return "this libpapi lacks the rdpmc component; 'pmc-compare exec' gives a program ours";
    if (*component->disabled_reason && (is_own || !strstr(name, ":::")))
        return component->disabled_reason;
    if (is_own && behind_component_error())
        return behind_component_error();
    return behind()->query_named_event(name) == PAPI_OK
               ? behind()->strerror(code)
               : "PAPI has no such event here; papi_avail and papi_native_avail list its names";
}

/* NULL if the event is counted. */
static const char *try_event(struct trial *trial, const char *name)
{
    struct region_events *events = trial->events;
    const char *cause = why_not_alone(name);
    int code;

    if (cause || behind()->event_name_to_code(name, &code) != PAPI_OK)
        return cause;

    const int component = behind()->get_event_component(code);
    if (trial->component < 0) {
        trial->component = component;
        events->kind = plan_kind_of_component(component);
    }
    if (component != trial->component)
        events->obstacle = "they have events of several components";
    else if (trial->is_multiplexed)
        events->obstacle = "they are multiplexed";
    else if (PAPI_add_named_event(trial->set, name) != PAPI_OK)
        return "it does not fit the counters beside the other events";
    else if (events->count == RDPMC_GROUP_MAX)
        events->obstacle = "they have more than 16 events";
    else if (!(events->names[events->count++] = strdup(name)))
        events->obstacle = "out of memory";
    return NULL;
}

void region_events_choose(struct region_events *events)
{
    const char *variable = getenv("PAPI_EVENTS");
    char *list = variable ? strdup(variable) : NULL, *rest = list;
    struct trial trial = {events, PAPI_NULL, -1, getenv("PAPI_MULTIPLEX") != NULL};

    *events = (struct region_events){.kind = HOT_OTHER_KIND};
    PAPI_create_eventset(&trial.set);
    for (char *name; (name = strsep(&rest, ","));) {
        const bool is_instant = remove_spaces_and_type(name);
        const char *cause = *name ? try_event(&trial, name) : NULL;

        if (cause)
            notice("%s of PAPI_EVENTS is not counted: %s", name, cause);
        else if (is_instant)
            events->obstacle = "they have an instant event";
    }
    if (trial.component < 0 && try_event(&trial, DEFAULT_EVENT))
        events->obstacle = "none of their events can be counted";
    else if (events->kind == HOT_OTHER_KIND)
        events->obstacle = "they have events of another component than perf_event";
    if (trial.set != PAPI_NULL)
        changes_discard_set(trial.set);
    free(list);
}
