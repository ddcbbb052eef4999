/* Adds each event that standard input names to a set of its own, and starts it, in user mode and in
 * both modes. It prints a line before each step, for log_opens.c to add to. */
#include <papi.h>
#include <stdio.h>

static void try_event(const char *name, int domain)
{
    int set = PAPI_NULL;

    PAPI_set_domain(domain);
    PAPI_create_eventset(&set);
    printf("add %s\n", name);
    if (PAPI_add_named_event(set, name) == PAPI_OK) {
        puts("start");
        PAPI_start(set);
        PAPI_stop(set, NULL);
    }
    puts("end");
    PAPI_cleanup_eventset(set);
    PAPI_destroy_eventset(&set);
}

int main(void)
{
    char name[PAPI_MAX_STR_LEN];

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    while (scanf("%127s", name) == 1) {
        try_event(name, PAPI_DOM_USER);
        try_event(name, PAPI_DOM_ALL);
    }
    return 0;
}
