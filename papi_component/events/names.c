/* PAPI's native event codes: one for each name that the process has used. */
#include "names.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static char **names;
static uint32_t name_count;
static pthread_mutex_t names_mutex = PTHREAD_MUTEX_INITIALIZER;

static int32_t find_or_add(const char *name)
{
    for (uint32_t code = 0; code < name_count; code++) {
        if (!strcasecmp(names[code], name))
            return (int32_t)code;
    }

    char **grown = realloc(names, (name_count + 1) * sizeof *names);
    if (!grown)
        return -ENOMEM;
    names = grown;
    names[name_count] = strdup(name);
    return names[name_count] ? (int32_t)name_count++ : -ENOMEM;
}

int32_t rdpmc_names_intern(const char *name)
{
    pthread_mutex_lock(&names_mutex);

    const int32_t code = find_or_add(name);
    pthread_mutex_unlock(&names_mutex);
    return code;
}

const char *rdpmc_names_get(uint32_t code)
{
    pthread_mutex_lock(&names_mutex);

    const char *name = code < name_count ? names[code] : NULL;
    pthread_mutex_unlock(&names_mutex);
    return name;
}

void rdpmc_names_clear(void)
{
    pthread_mutex_lock(&names_mutex);
    while (name_count)
        free(names[--name_count]);
    free(names);
    names = NULL;
    pthread_mutex_unlock(&names_mutex);
}
