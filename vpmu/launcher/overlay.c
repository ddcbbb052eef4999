/* The contents follow what Linux 6.1 shows on a Broadwell. The tool's path.c says which of the
 * host's paths they replace. */
#include "overlay.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CPU_FOLDER "sys/devices/system/cpu/cpu%u"
#define PMU_FOLDER "sys/devices/cpu"
#define PMU_LIST "sys/bus/event_source/devices"
#define PARANOID_FILE "proc/sys/kernel/perf_event_paranoid"
#define PARANOID_DEFAULT 2
#define PARANOID_DENIED 3
#define NAME_BYTES 128
#define TEXT_BYTES 2048
#define OPEN_FOLDERS_MAX 16
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* What Valgrind can run on a host with AVX2. */
#define CPU_FLAGS                                                                                  \
    "fpu vme de pse tsc msr pae mce cx8 apic sep mtrr pge mca cmov pat pse36 clflush mmx fxsr "    \
    "sse sse2 ht syscall nx rdtscp lm constant_tsc rep_good nopl xtopology nonstop_tsc cpuid pni " \
    "pclmulqdq ssse3 fma cx16 sse4_1 sse4_2 movbe popcnt aes xsave avx f16c rdrand hypervisor "    \
    "lahf_lm abm bmi1 avx2 bmi2 erms"

struct builder {
    int root;
    char folder[NAME_BYTES]; /* where `put` writes */
    int error;               /* the first errno */
};

static const struct {
    const char *name, *text;
} pmu_files[] = {
    {"type", "4"},
    {"perf_event_mux_interval_ms", "1"},
    {"caps/pmu_name", "broadwell"},
    {"caps/max_precise", "0"},
    {"format/event", "config:0-7"},
    {"format/umask", "config:8-15"},
    {"format/edge", "config:18"},
    {"format/pc", "config:19"},
    {"format/any", "config:21"},
    {"format/inv", "config:23"},
    {"format/cmask", "config:24-31"},
    {"format/offcore_rsp", "config1:0-63"},
    {"format/ldlat", "config1:0-15"},
    {"events/instructions", "event=0xc0"},
    {"events/branch-instructions", "event=0xc4"},
    {"events/cache-references", "event=0x2e,umask=0x4f"},
    {"events/cache-misses", "event=0x2e,umask=0x41"},
    {"events/cpu-cycles", "event=0x3c"},
    {"events/bus-cycles", "event=0x3c,umask=0x01"},
    {"events/ref-cycles", "event=0x00,umask=0x03"},
};

static void note_failure(struct builder *builder, bool failed)
{
    if (failed && !builder->error)
        builder->error = errno;
}

static __attribute__((format(printf, 2, 3))) void enter(struct builder *builder, const char *format,
                                                        ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(builder->folder, sizeof builder->folder, format, arguments);
    va_end(arguments);
}

static void make_parents(const struct builder *builder, char *path)
{
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdirat(builder->root, path, 0755);
    }
}

static int create(struct builder *builder, const char *name, mode_t mode)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    char path[2 * NAME_BYTES];

    snprintf(path, sizeof path, "%s/%s", builder->folder, name);

    int fd = openat(builder->root, path, flags, mode);
    if (fd < 0 && errno == ENOENT) {
        make_parents(builder, path);
        fd = openat(builder->root, path, flags, mode);
    }
    note_failure(builder, fd < 0);
    return fd;
}

static __attribute__((format(printf, 3, 4))) void put(struct builder *builder, const char *name,
                                                      const char *format, ...)
{
    const int fd = create(builder, name, 0444);
    va_list arguments;

    if (fd < 0)
        return;
    va_start(arguments, format);
    note_failure(builder, vdprintf(fd, format, arguments) < 0);
    va_end(arguments);
    close(fd);
}

static void put_link(struct builder *builder, const char *name, const char *target)
{
    char path[2 * NAME_BYTES];

    snprintf(path, sizeof path, "%s/%s", builder->folder, name);
    make_parents(builder, path);
    note_failure(builder, symlinkat(target, builder->root, path));
}

/* The first line of one of the host's files, without its newline. */
static bool read_host(const char *path, char text[TEXT_BYTES])
{
    FILE *file = fopen(path, "re");
    const bool found = file && fgets(text, TEXT_BYTES, file);

    if (file)
        fclose(file);
    text[found ? strcspn(text, "\n") : 0] = '\0';
    return found;
}

static bool read_topology(uint32_t cpu, const char *name, char text[TEXT_BYTES])
{
    char path[NAME_BYTES];

    snprintf(path, sizeof path, "/" CPU_FOLDER "/topology/%s", cpu, name);
    return read_host(path, text);
}

static uint32_t kilobytes(struct geometry cache)
{
    return cache.sets * cache.ways / (1024 / LINE_BYTES);
}

static void put_pmus(struct builder *builder, const struct settings *settings)
{
    static const char *const real_pmus[] = {"software", "tracepoint"};
    char path[NAME_BYTES], target[PATH_MAX];

    enter(builder, PMU_LIST);
    for (size_t i = 0; i < LENGTH(real_pmus); i++) {
        snprintf(path, sizeof path, "/" PMU_LIST "/%s", real_pmus[i]);
        if (realpath(path, target))
            put_link(builder, real_pmus[i], target);
    }
    if (settings->faults & FAULT_NO_PMU)
        return;
    put_link(builder, "cpu", "../../../devices/cpu");
    enter(builder, PMU_FOLDER);
    put(builder, "rdpmc", "%d\n", settings->faults & FAULT_NO_RDPMC ? 0 : 1 + !!settings->presets);
    for (size_t i = 0; i < LENGTH(pmu_files); i++)
        put(builder, pmu_files[i].name, "%s\n", pmu_files[i].text);
}

/* A core's threads share the inner caches and a package shares the last, as the host's topology
 * has them: hwloc drops caches that contradict it. */
static void put_caches(struct builder *builder, const struct settings *settings, uint32_t cpu)
{
    const struct {
        uint32_t level;
        const char *type, *map, *list;
        struct geometry geometry;
    } caches[] = {
        {1, "Data", "thread_siblings", "thread_siblings_list", settings->caches[LEVEL_L1D]},
        {1, "Instruction", "thread_siblings", "thread_siblings_list", settings->l1i},
        {2, "Unified", "thread_siblings", "thread_siblings_list", settings->caches[LEVEL_L2]},
        {3, "Unified", "core_siblings", "core_siblings_list", settings->caches[LEVEL_LLC]},
    };
    char text[TEXT_BYTES];

    for (size_t i = 0; i < LENGTH(caches); i++) {
        enter(builder, CPU_FOLDER "/cache/index%zu", cpu, i);
        put(builder, "level", "%u\n", caches[i].level);
        put(builder, "type", "%s\n", caches[i].type);
        put(builder, "size", "%uK\n", kilobytes(caches[i].geometry));
        put(builder, "ways_of_associativity", "%u\n", caches[i].geometry.ways);
        put(builder, "number_of_sets", "%u\n", caches[i].geometry.sets);
        put(builder, "coherency_line_size", "%d\n", LINE_BYTES);
        put(builder, "physical_line_partition", "1\n");
        if (read_topology(cpu, caches[i].map, text))
            put(builder, "shared_cpu_map", "%s\n", text);
        if (read_topology(cpu, caches[i].list, text)) {
            put(builder, "shared_cpu_list", "%s\n", text);
            put(builder, "id", "%ld\n", strtol(text, NULL, 10));
        }
    }
}

/* The tool opens the device itself; the file is for those who look before they open. */
static void put_msr_device(struct builder *builder, uint32_t cpu)
{
    enter(builder, "dev/cpu/%u", cpu);

    const int fd = create(builder, "msr", 0666);
    if (fd >= 0)
        close(fd);
}

static bool has_key(const char *line, const char *key)
{
    return !strncmp(line, key, strlen(key)) && strchr("\t:", line[strlen(key)]);
}

/* Numbering, topology and clock rate stay the host's. */
static void copy_cpuinfo(FILE *host, FILE *out, const struct settings *settings)
{
    static const char *const kept[] = {"processor", "cpu MHz",      "physical id", "siblings",
                                       "core id",   "cpu cores",    "apicid",      "initial apicid",
                                       "bogomips",  "address sizes"};
    char *line = NULL;
    size_t capacity = 0;

    while (getline(&line, &capacity, host) > 0) {
        for (size_t i = 0; i < LENGTH(kept); i++) {
            if (has_key(line, kept[i]))
                fputs(line, out);
        }
        if (has_key(line, "processor"))
            fprintf(out,
                    "vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: %d\n"
                    "model name\t: " CPU_BRAND "\nstepping\t: %d\ncache size\t: %u KB\n",
                    CPU_MODEL, CPU_STEPPING, kilobytes(settings->caches[LEVEL_LLC]));
        if (has_key(line, "flags"))
            fprintf(out, "flags\t\t: " CPU_FLAGS "%s\nclflush size\t: %d\ncache_alignment\t: %d\n",
                    settings->faults & FAULT_NO_PMU ? "" : " arch_perfmon", LINE_BYTES, LINE_BYTES);
        if (line[0] == '\n')
            fputs(line, out);
    }
    free(line);
}

static void put_proc(struct builder *builder, const struct settings *settings)
{
    enter(builder, ".");
    put(builder, PARANOID_FILE, "%d\n", settings->paranoid);
    put(builder, "proc/sys/kernel/nmi_watchdog", "%d\n", !!(settings->faults & FAULT_WATCHDOG));

    FILE *host = fopen("/proc/cpuinfo", "re");
    FILE *out = host ? fdopen(create(builder, "proc/cpuinfo", 0444), "w") : NULL;
    note_failure(builder, !out);
    if (out) {
        copy_cpuinfo(host, out, settings);
        note_failure(builder, fclose(out));
    }
    if (host)
        fclose(host);
}

static int32_t presented_paranoid(uint32_t faults)
{
    char text[TEXT_BYTES];
    const long host =
        read_host("/" PARANOID_FILE, text) ? strtol(text, NULL, 10) : PARANOID_DEFAULT;

    if (faults & FAULT_DENIED)
        return PARANOID_DENIED;
    return host < PARANOID_DEFAULT ? (int32_t)host : PARANOID_DEFAULT;
}

static int fill(const struct settings *settings)
{
    struct builder builder = {.root = open(settings->overlay, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};

    if (builder.root < 0)
        return errno;
    /* A guest that gives up root must still see its CPU. */
    note_failure(&builder, fchmod(builder.root, 0755));
    put_proc(&builder, settings);
    put_pmus(&builder, settings);
    enter(&builder, "sys/bus/cpu");
    put_link(&builder, "devices", "../../devices/system/cpu");
    for (uint32_t cpu = 0; cpu < settings->cpus; cpu++) {
        put_caches(&builder, settings, cpu);
        if (!(settings->faults & FAULT_NO_PMU))
            put_msr_device(&builder, cpu);
    }
    close(builder.root);
    return builder.error;
}

/* On a disk, removing the folders can take longer than a short program runs. */
static const char *temporary_folder(void)
{
    const char *chosen = getenv("TMPDIR");

    if (chosen && *chosen)
        return chosen;
    return access("/dev/shm", W_OK | X_OK) ? "/tmp" : "/dev/shm";
}

bool overlay_create(struct settings *settings)
{
    const char *parent = temporary_folder();
    const long cpus = sysconf(_SC_NPROCESSORS_CONF);
    char pattern[PATH_MAX];

    settings->cpus = cpus < CPUS_MAX ? cpus : CPUS_MAX;
    settings->paranoid = presented_paranoid(settings->faults);
    snprintf(pattern, sizeof pattern, "%s/pmc-vpmu.XXXXXX", parent);
    if (!mkdtemp(pattern) || !realpath(pattern, settings->overlay)) {
        warnx("cannot make a folder in %s: %s; set TMPDIR to a writable one", parent,
              strerror(errno));
        return false;
    }

    const mode_t mask = umask(022);
    const int error = fill(settings);
    umask(mask);
    if (error) {
        warnx("cannot fill %s: %s; set TMPDIR to another folder", pattern, strerror(error));
        overlay_remove(settings);
    }
    return !error;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void overlay_remove(const struct settings *settings)
{
    nftw(settings->overlay, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
}
