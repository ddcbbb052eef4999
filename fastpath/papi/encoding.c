/* Asks the program's own libpfm4 as PAPI does, so the codes are those that PAPI would use. */
#include "encoding.h"

#include "behind.h"

#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

/* The kernel shows Intel's top-down shares as events 0x8000 and up, with event number 0. */
#define FIRST_TOP_DOWN_SHARE 0x8000

/* The set's domain applies where the name has no value of its own. */
static bool counts_in(bool is_excluded, const char *name, const char *modifier, bool set_has_it)
{
    return strstr(name, modifier) ? !is_excluded : set_has_it;
}

static bool is_plain(const struct perf_event_attr *attr)
{
    return !attr->precise_ip && !attr->exclusive && !attr->exclude_host && !attr->sample_period &&
           !attr->config2;
}

static int find_kind(struct rdpmc_event *event, const struct perf_event_attr *attr,
                     const struct rdpmc_cpu *cpu, struct rdpmc_error *error)
{
    if (attr->type == PERF_TYPE_HARDWARE)
        event->kind = RDPMC_EVENT_GENERIC;
    else if (attr->type == PERF_TYPE_HW_CACHE)
        event->kind = RDPMC_EVENT_CACHE;
    else if (attr->type == cpu->pmu.type &&
             (cpu->core->vendor != RDPMC_VENDOR_INTEL || attr->config & EVTSEL_EVENT ||
              (attr->config & EVTSEL_UMASK) < FIRST_TOP_DOWN_SHARE))
        event->kind = RDPMC_EVENT_RAW;
    else if (cpu->pmu.hybrid && attr->type != PERF_TYPE_SOFTWARE && attr->type != cpu->pmu.type)
        return rdpmc_fail(error, -EOPNOTSUPP, "one of its events is not for this kind of core");
    else
        return rdpmc_fail(error, -EOPNOTSUPP, "rdpmc cannot read one of its events");
    return 0;
}

int encoding_parse(struct rdpmc_event *event, const char *name, enum rdpmc_domain domain,
                   const struct rdpmc_cpu *cpu, struct rdpmc_error *error)
{
    __typeof__(pfm_get_os_event_encoding) *encode =
        (__typeof__(encode))behind_libpfm4("pfm_get_os_event_encoding");
    struct {
        struct perf_event_attr attr;
        char room[256]; /* the program's libpfm4 may be newer than our header */
    } buffer = {0};
    const struct perf_event_attr *attr = &buffer.attr;
    pfm_perf_encode_arg_t argument = {.attr = &buffer.attr};

    if (!encode || encode(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &argument))
        return rdpmc_fail(error, -ENOENT, "its PAPI's libpfm4 cannot be asked for the events");
    if (argument.cpu >= 0)
        return rdpmc_fail(error, -EOPNOTSUPP, "it is attached to another task or to a CPU");

    const bool user = counts_in(attr->exclude_user, name, ":u=", domain & RDPMC_DOMAIN_USER),
               kernel = counts_in(attr->exclude_kernel, name, ":k=", domain & RDPMC_DOMAIN_KERNEL);
    *event = (struct rdpmc_event){.domain = (user ? RDPMC_DOMAIN_USER : 0) |
                                            (kernel ? RDPMC_DOMAIN_KERNEL : 0),
                                  .config = attr->config,
                                  .config1 = attr->config1};
    if (!is_plain(attr) || event->domain == RDPMC_DOMAIN_UNSET)
        return rdpmc_fail(error, -EOPNOTSUPP,
                          "one of its events is precise or exclusive, has a period, or counts "
                          "neither user nor kernel mode of this system");
    return find_kind(event, attr, cpu, error);
}
