/* Reads PAPI_EVENTS as PAPI does, and tries each dropped event by itself to learn why. */
#include "dropped_events.h"

#include "notice.h"
#include "papi_rdpmc.h"

#include <stdlib.h>
#include <string.h>

#define OWN_PREFIX "rdpmc:::"

static void remove_spaces_and_type(char *name)
{
    char *end = name;

    for (const char *byte = name; *byte; byte++) {
        if (*byte != ' ')
            *end++ = *byte;
    }
    *end = '\0';

    char *type = strchr(name, '=');
    if (type && (!strcmp(type, "=instant") || !strcmp(type, "=delta")))
        *type = '\0';
}

static const char *cause_of(const char *name)
{
    const bool is_own = !strncmp(name, OWN_PREFIX, strlen(OWN_PREFIX));
    const PAPI_component_info_t *component =
        PAPI_get_component_info(is_own ? PAPI_get_component_index("rdpmc") : 0);
    int set = PAPI_NULL;

    if (!component || PAPI_create_eventset(&set) != PAPI_OK)
        return "PAPI did not start";

    const int code = PAPI_add_named_event(set, name);
    PAPI_cleanup_eventset(set);
    PAPI_destroy_eventset(&set);
    if (code == PAPI_OK || code == PAPI_ECNFLCT)
        return "it does not fit the counters beside the other events";
    if (component->disabled && (is_own || !strstr(name, ":::")))
        return component->disabled_reason;
    if (is_own)
        return papi_rdpmc_last_error();
    return PAPI_query_named_event(name) == PAPI_OK
               ? PAPI_strerror(code)
               : "PAPI has no such event here; papi_avail and papi_native_avail list its names";
}

void dropped_events_report(bool (*is_counted)(const char *name))
{
    const char *variable = getenv("PAPI_EVENTS");
    char *list = variable ? strdup(variable) : NULL, *rest = list;

    for (char *name; (name = strsep(&rest, ","));) {
        remove_spaces_and_type(name);
        if (*name && !is_counted(name))
            notice("%s of PAPI_EVENTS is not counted: %s", name, cause_of(name));
    }
    free(list);
}
