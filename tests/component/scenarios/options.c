/* Domains, fences and the fall-back; and the options that rdpmc cannot serve. */
#include "scenario.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct perf_event_attr last_request;
static uint64_t config_sum; /* of the last group */

/* Stands in for libc's, because the virtual PMU has no kernel mode that would show in a count. */
long syscall(long sysno, ...)
{
    static long (*real)(long, ...);
    long words[6];
    va_list arguments;

    va_start(arguments, sysno);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (sysno == SYS_perf_event_open) {
        memcpy(&last_request, (const void *)words[0], PERF_ATTR_SIZE_VER0);
        config_sum = ((int)words[3] < 0 ? 0 : config_sum) + last_request.config + last_request.type;
    }
    if (!real)
        real = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(sysno, words[0], words[1], words[2], words[3], words[4], words[5]);
}

static int requested_domain(void)
{
    return (last_request.exclude_user ? 0 : PAPI_DOM_USER) |
           (last_request.exclude_kernel ? 0 : PAPI_DOM_KERNEL);
}

static int domain_of_new_event(const char *event)
{
    int set = PAPI_NULL;

    OK(PAPI_create_eventset(&set));
    memset(&last_request, 0, sizeof last_request);
    (void)add(set, event); /* the virtual PMU refuses kernel mode alone */
    HOLDS(last_request.config != 0);
    destroy(set);
    return requested_domain();
}

static void domains(void)
{
    const int both = PAPI_DOM_USER | PAPI_DOM_KERNEL, set = SET_OF("LOADS");
    PAPI_option_t option = {.domain = {.eventset = set, .domain = PAPI_DOM_ALL}};

    EQUAL(requested_domain(), PAPI_DOM_USER);
    EQUAL(domain_of_new_event("LOADS:k"), PAPI_DOM_KERNEL);
    EQUAL(domain_of_new_event("0x4381d0"), both);

    OK(PAPI_set_opt(PAPI_DOMAIN, &option));
    EQUAL(requested_domain(), both);
    COUNTS(set, WORK_LOADS);
    option.domain.domain = PAPI_DOM_KERNEL;
    FAILS(PAPI_set_opt(PAPI_DOMAIN, &option), PAPI_ENOEVNT, "in kernel mode");
    COUNTS(set, WORK_LOADS);
    EQUAL(requested_domain(), both);

    OK(PAPI_set_domain(PAPI_DOM_ALL));
    EQUAL(domain_of_new_event("LOADS:u"), PAPI_DOM_USER);
    option.domain.eventset = SET_OF("LOADS");
    EQUAL(requested_domain(), both);
    OK(PAPI_get_opt(PAPI_DOMAIN, &option));
    EQUAL(option.domain.domain, both);

    OK(PAPI_set_cmp_domain(PAPI_DOM_KERNEL, PAPI_get_component_index("rdpmc")));
    EQUAL(domain_of_new_event("LOADS"), PAPI_DOM_KERNEL);
}

/* Two fences may cost the same number of instructions, but not of branches too. */
static long long cost_between_reads(int set)
{
    long long first[2], second[2];

    OK(PAPI_start(set));
    PAPI_read(set, first);
    PAPI_read(set, second);
    OK(PAPI_stop(set, NULL));
    return (second[0] - first[0]) << 32 | (second[1] - first[1]);
}

static void fences(void)
{
    const int set = SET_OF("INSTRUCTIONS", "BRANCHES");
    long long cost[PAPI_RDPMC_FENCE_CPUID + 1];

    FAILS(papi_rdpmc_set_fence(set, (papi_rdpmc_fence_t)4), PAPI_EINVAL, "not a fence");
    for (uint32_t fence = 0; fence <= PAPI_RDPMC_FENCE_CPUID; fence++) {
        OK(papi_rdpmc_set_fence(set, (papi_rdpmc_fence_t)fence));
        COUNTS(set, WORK_INSTRUCTIONS, WORK_BRANCHES);
        cost[fence] = cost_between_reads(set);
    }
    HOLDS(cost[PAPI_RDPMC_FENCE_MFENCE] != cost[PAPI_RDPMC_FENCE_NONE]);
    HOLDS(cost[PAPI_RDPMC_FENCE_CPUID] != cost[PAPI_RDPMC_FENCE_NONE]);
    HOLDS(cost[PAPI_RDPMC_FENCE_LFENCE] != cost[PAPI_RDPMC_FENCE_NONE]);
}

/* Prints each fence that costs what a new set's does. */
static void default_fence(void)
{
    static const char *const names[] = {"none", "lfence", "mfence", "cpuid"};
    const int set = SET_OF("INSTRUCTIONS", "BRANCHES");
    const long long cost = cost_between_reads(set);

    for (uint32_t fence = 0; fence <= PAPI_RDPMC_FENCE_CPUID; fence++) {
        OK(papi_rdpmc_set_fence(set, (papi_rdpmc_fence_t)fence));
        if (cost_between_reads(set) == cost)
            puts(names[fence]);
    }
}

static void on_overflow(int set, void *address, long long vector, void *context)
{
    (void)set;
    (void)address;
    (void)vector;
    (void)context;
    HOLDS(false);
}

static void refusals(void)
{
    const int set = SET_OF("LOADS");
    PAPI_option_t inherit = {.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}};
    PAPI_option_t cpu = {.cpu = {.eventset = set}};
    PAPI_option_t system = {.granularity = {.eventset = set, .granularity = PAPI_GRN_SYS}};
    long long values[16] = {0};
    int code;

    EQUAL(PAPI_attach(set, (unsigned long)getppid()), PAPI_ECMP);
    EQUAL(PAPI_set_opt(PAPI_INHERIT, &inherit), PAPI_ECMP);
    EQUAL(PAPI_set_opt(PAPI_CPU_ATTACH, &cpu), PAPI_ECMP);
    EQUAL(PAPI_set_opt(PAPI_GRANUL, &system), PAPI_EINVAL);
    FAILS(add(set, "topdown-retiring"), PAPI_ENOSUPP, "top-down");
    FAILS(add(set, "r0400"), PAPI_ENOSUPP, "top-down");
    FAILS(add(set, "page-faults"), PAPI_ENOSUPP, "PAPI_RDPMC_FALLBACK=read");

    OK(PAPI_event_name_to_code("rdpmc:::LOADS", &code));
    OK(PAPI_start(set));
    FAILS(PAPI_write(set, values), PAPI_ENOSUPP, "cannot be written");
    OK(PAPI_stop(set, NULL));
    COUNTS(set, WORK_LOADS);

    OK(PAPI_overflow(set, code, 1000, PAPI_OVERFLOW_FORCE_SW, on_overflow));
    FAILS(PAPI_start(set), PAPI_ENOSUPP, "overflow sampling");
    destroy(set);
}

/* In our libpapi they are refused at once, although the component does not claim them. */
static void no_imitations(void)
{
    const int set = SET_OF("LOADS");
    const PAPI_component_info_t *info = PAPI_get_component_info(PAPI_get_eventset_component(set));
    int code;

    HOLDS(!info->hardware_intr && !info->kernel_multiplex);
    OK(PAPI_multiplex_init());
    FAILS(PAPI_set_multiplex(set), PAPI_ENOSUPP, "multiplexing");
    OK(PAPI_event_name_to_code("rdpmc:::LOADS", &code));
    FAILS(PAPI_overflow(set, code, 1000, 0, on_overflow), PAPI_ENOSUPP, "overflow sampling");
    COUNTS(set, WORK_LOADS);
}

/* What PAPI's perf_event component asks of Linux for a preset, rdpmc::: asks too. */
static void preset_encodings(void)
{
    int preset = PAPI_PRESET_MASK, compared = 0;

    for (int more = PAPI_enum_event(&preset, PAPI_ENUM_FIRST); more == PAPI_OK;
         more = PAPI_enum_event(&preset, PAPI_PRESET_ENUM_AVAIL)) {
        int stock = PAPI_NULL, ours = PAPI_NULL;
        char name[PAPI_MAX_STR_LEN];

        OK(PAPI_event_code_to_name(preset, name));
        OK(PAPI_create_eventset(&stock));
        OK(PAPI_create_eventset(&ours));

        const bool counts = PAPI_add_event(stock, preset) == PAPI_OK;
        const struct perf_event_attr expected = last_request;
        const uint64_t expected_sum = config_sum;
        EQUAL(add(ours, name) == PAPI_OK, counts);
        HOLDS(!counts || (last_request.config == expected.config && config_sum == expected_sum &&
                          requested_domain() == PAPI_DOM_USER));
        compared += counts;
        destroy(stock);
        destroy(ours);
    }
    BETWEEN(compared, 20, PAPI_MAX_PRESET_EVENTS);
}

static void software_event_by_read(void)
{
    enum {
        PAGES = 300,
        PAGE_BYTES = 4096
    };
    const int set = SET_OF("page-faults");
    volatile char *fresh =
        mmap(NULL, PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    papi_rdpmc_reader_t reader;
    long long faults;

    HOLDS(fresh != MAP_FAILED);
    OK(PAPI_start(set));
    FAILS(papi_rdpmc_bind(set, &reader), PAPI_ENOSUPP, "rdpmc cannot read");
    OK(PAPI_reset(set));
    for (int page = 0; page < PAGES; page++)
        fresh[page * PAGE_BYTES] = 1;
    OK(PAPI_stop(set, &faults));
    ABOUT(faults, PAGES);
}

static void without_rdpmc(void)
{
    const int set = SET_OF(FOUR_EVENTS);
    papi_rdpmc_reader_t reader;

    expect_counts(set, four_per_round);
    OK(PAPI_start(set));
    FAILS(papi_rdpmc_bind(set, &reader), PAPI_ENOSUPP, "rdpmc cannot read");
}

static void disabled(void)
{
    const PAPI_component_info_t *info = PAPI_get_component_info(PAPI_get_component_index("rdpmc"));
    papi_rdpmc_reader_t reader;
    int set = PAPI_NULL;

    HOLDS(info && info->disabled);
    OK(PAPI_create_eventset(&set));
    HOLDS(add(set, "INSTRUCTIONS") < 0);
    EQUAL(papi_rdpmc_bind(set, &reader), PAPI_ECMP);
    puts(info->disabled_reason);
}

const struct scenario option_scenarios[] = {
    {"domains", domains},
    {"fences", fences},
    {"default-fence", default_fence},
    {"refusals", refusals},
    {"no-imitations", no_imitations},
    {"preset-encodings", preset_encodings},
    {"software-event-by-read", software_event_by_read},
    {"without-rdpmc", without_rdpmc},
    {"disabled", disabled},
    {NULL, NULL},
};
