/* Runs the scenario that its argument names. */
#include "scenario.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_SKIP 77

uint32_t work_cell;
const char *event_prefix = "rdpmc:::";
const long long four_per_round[4] = {WORK_INSTRUCTIONS, WORK_LOADS, WORK_STORES, WORK_BRANCHES};

#ifdef WITHOUT_COMPONENT
const char *papi_rdpmc_last_error(void)
{
    return "";
}
#endif

void surprise(long long value, long long least, long long most, const char *text, const char *file,
              int line)
{
    fprintf(stderr, "%s:%d: %s is %lld, not %lld to %lld\nlast error: %s\n", file, line, text,
            value, least, most, papi_rdpmc_last_error());
    exit(EXIT_FAILURE);
}

bool error_says(const char *words)
{
#ifdef WITHOUT_COMPONENT
    (void)words;
    return true; /* only the component gives causes */
#else
    return strstr(papi_rdpmc_last_error(), words) != NULL;
#endif
}

void init_papi(void)
{
    EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
}

int add(int set, const char *event)
{
    char name[PAPI_MAX_STR_LEN];

    snprintf(name, sizeof name, "%s%s", event_prefix, event);
    return PAPI_add_named_event(set, name);
}

int set_of_events(const char *const *events)
{
    int set = PAPI_NULL;

    OK(PAPI_create_eventset(&set));
    for (; *events; events++)
        OK(add(set, *events));
    return set;
}

void expect_counts(int set, const long long *per_round)
{
    long long counts[PAPI_RDPMC_EVENTS_MAX];

    OK(PAPI_start(set));
    work(ROUNDS);
    OK(PAPI_stop(set, counts));
    for (int i = 0; i < PAPI_num_events(set); i++)
        ABOUT(counts[i], ROUNDS * per_round[i]);
}

void in_thread(void *(*body)(void *))
{
    pthread_t thread;

    OK(pthread_create(&thread, NULL, body, NULL));
    OK(pthread_join(thread, NULL));
}

void in_child(void (*body)(void))
{
    const pid_t child = fork();
    int status;

    if (child == 0) {
        body();
        exit(EXIT_SUCCESS);
    }
    EQUAL(waitpid(child, &status, 0), child);
    EQUAL(status, 0);
}

void destroy(int set)
{
    OK(PAPI_cleanup_eventset(set));
    OK(PAPI_destroy_eventset(&set));
}

void pin_to(int first_cpu, int last_cpu)
{
    cpu_set_t affinity;

    CPU_ZERO(&affinity);
    for (int cpu = first_cpu; cpu <= last_cpu; cpu++)
        CPU_SET(cpu, &affinity);
    OK(sched_setaffinity(0, sizeof affinity, &affinity));
}

int two_cpus(void)
{
    cpu_set_t affinity;

    OK(sched_getaffinity(0, sizeof affinity, &affinity));
    for (int cpu = 0; cpu + 1 < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &affinity) && CPU_ISSET(cpu + 1, &affinity))
            return cpu;
    }
    puts("the process may not use two neighbouring CPUs");
    exit(EXIT_SKIP);
}

int main(int argc, char **argv)
{
    for (const struct scenario *const *table = scenario_tables; argc == 2 && *table; table++) {
        for (const struct scenario *scenario = *table; scenario->name; scenario++) {
            if (strcmp(scenario->name, argv[1]) != 0)
                continue;
            init_papi();
            scenario->run();
            PAPI_shutdown();
            return EXIT_SUCCESS;
        }
    }
    fputs("usage: scenario NAME\n", stderr);
    return 2;
}
