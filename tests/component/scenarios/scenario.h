/* What the scenarios share. Each is a small PAPI program that ends at its first surprise. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <papi_rdpmc.h>
#include <stddef.h>

struct scenario {
    const char *name;
    void (*run)(void);
};

/* A program's own. It and each of its tables end with a null entry. */
extern const struct scenario *const scenario_tables[];

/* What `add` puts before an event's name. */
extern const char *event_prefix;

_Noreturn void surprise(long long value, long long least, long long most, const char *text,
                        const char *file, int line);

static inline void expect_between(long long value, long long least, long long most,
                                  const char *text, const char *file, int line)
{
    if (value < least || value > most)
        surprise(value, least, most, text, file, line);
}

#define BETWEEN(value, least, most) expect_between(value, least, most, #value, __FILE__, __LINE__)
#define EQUAL(value, expected) BETWEEN(value, expected, expected)
#define HOLDS(condition) EQUAL((condition) ? 1 : 0, 1)
#define OK(call) EQUAL(call, PAPI_OK)
#define FAILS(call, code, words) (EQUAL(call, code), HOLDS(error_says(words)))

/* The most that PAPI's own code and the scenario's add to a count, retries included. */
#define SLACK 2000
#define ABOUT(value, exact) BETWEEN(value, exact, (exact) + SLACK)

/* What one round of `work` retires. They differ, so that a mix-up of events shows. */
enum {
    WORK_BRANCHES = 1,
    WORK_STORES = 2,
    WORK_LOADS = 3,
    WORK_INSTRUCTIONS = 7
};
#define ROUNDS 20000LL

extern uint32_t work_cell;

static inline __attribute__((always_inline)) void work(long long rounds)
{
    __asm__ __volatile__("1: mov %1, %%eax; add %1, %%eax; add %1, %%eax; mov %%eax, %1; mov "
                         "%%eax, %1; dec %0; jnz 1b"
                         : "+r"(rounds), "+m"(work_cell)
                         :
                         : "rax", "cc");
}

#define FOUR_EVENTS "INSTRUCTIONS", "LOADS", "STORES", "BRANCHES"
extern const long long four_per_round[4];

bool error_says(const char *words);
void init_papi(void);
int add(int set, const char *event);
int set_of_events(const char *const *events);
#define SET_OF(...) set_of_events((const char *const[]){__VA_ARGS__, NULL})

/* Starts the set, works and stops it. `per_round` has an entry for each of its events. */
void expect_counts(int set, const long long *per_round);
#define COUNTS(set, ...) expect_counts(set, (const long long[]){__VA_ARGS__})

void in_thread(void *(*body)(void *));
void in_child(void (*body)(void));

void destroy(int set);
void pin_to(int first_cpu, int last_cpu);

/* Skips the scenario unless the process may use two neighbouring CPUs; returns the first. */
int two_cpus(void);

#endif
