/* A name alone says little: a program may call a function of its own PAPI_kernel or Tau_decay. */
#include "audit_names.h"

#include "audit_ring.h"
#include "core.h"

#include "pub_tool_seqmatch.h"

#define STEM_BYTES 40
#define LAYER_PREFIXES 5

/* Fortran's other calls, PAPI 5's counter calls and the rate calls are built on those here. So are
 * PAPI_attach, PAPI_set_multiplex and PAPI_set_domain. */
static const struct followed_function {
    const char *name;
    enum audit_kind kind;
    enum signature signature;
} followed[] = {
    {"PAPI_event_name_to_code", AUDIT_NAME, TAKES_NAME_THEN_CODE},
    {"PAPI_event_code_to_name", AUDIT_NAME, TAKES_CODE_THEN_NAME},
    {"PAPI_set_opt", AUDIT_OPTION, TAKES_OPTION},
    {"PAPI_create_eventset", AUDIT_CREATE, TAKES_SET_POINTER},
    {"PAPI_cleanup_eventset", AUDIT_CLEANUP, TAKES_SET},
    {"PAPI_add_event", AUDIT_ADD, TAKES_CODE},
    {"PAPI_add_events", AUDIT_ADD, TAKES_CODES},
    {"PAPI_add_named_event", AUDIT_ADD, TAKES_EVENT_NAME},
    {"PAPI_remove_event", AUDIT_REMOVE, TAKES_CODE},
    {"PAPI_remove_events", AUDIT_REMOVE, TAKES_CODES},
    {"PAPI_remove_named_event", AUDIT_REMOVE, TAKES_EVENT_NAME},
    {"PAPI_start", AUDIT_START, TAKES_SET},
    {"PAPI_reset", AUDIT_RESET, TAKES_SET},
    {"PAPI_write", AUDIT_WRITE, TAKES_VALUES},
    {"PAPI_read", AUDIT_READ, TAKES_VALUES},
    {"PAPI_read_ts", AUDIT_READ, TAKES_VALUES},
    {"PAPI_accum", AUDIT_ACCUM, TAKES_VALUES},
    {"PAPI_stop", AUDIT_STOP, TAKES_VALUES},
    {"PAPI_hl_region_begin", AUDIT_REGION_BEGIN, TAKES_REGION},
    {"PAPI_hl_region_end", AUDIT_REGION_END, TAKES_REGION},
    {"PAPI_hl_read", AUDIT_REGION_READ, TAKES_REGION},
    {"PAPI_hl_stop", AUDIT_REGION_OTHER, TAKES_SET},
    /* In our libpapi these two do not call the C ones. */
    {"papif_hl_region_begin_", AUDIT_REGION_BEGIN, TAKES_FORTRAN_REGION},
    {"papif_hl_region_end_", AUDIT_REGION_END, TAKES_FORTRAN_REGION},
    {"papi_rdpmc_measure", AUDIT_UNFOLLOWED, TAKES_OWN_SETS},
    {"papi_rdpmc_bind", AUDIT_UNFOLLOWED, TAKES_OWN_SETS},
    {"likwid_markerInit", AUDIT_NONE, TAKES_OWN_SETS},
    {"likwid_markerNextGroup", AUDIT_NONE, TAKES_OWN_SETS},
    {"likwid_markerWriteFile", AUDIT_NONE, TAKES_OWN_SETS},
    {"likwid_markerClose", AUDIT_NONE, TAKES_OWN_SETS},
    {"likwid_markerRegisterRegion", AUDIT_NONE, TAKES_MARKER},
    {"likwid_markerStartRegion", AUDIT_MARKER_START, TAKES_MARKER},
    {"likwid_markerStopRegion", AUDIT_MARKER_STOP, TAKES_MARKER},
    {"likwid_markerGetRegion", AUDIT_MARKER_GET, TAKES_MARKER},
    {"likwid_markerResetRegion", AUDIT_MARKER_RESET, TAKES_MARKER},
    {"perfmon_stopCounters", AUDIT_UNFOLLOWED, TAKES_OWN_SETS},
    {"perfmon_readCounters", AUDIT_UNFOLLOWED, TAKES_OWN_SETS},
    {"perfmon_readCountersCpu", AUDIT_UNFOLLOWED, TAKES_OWN_SETS},
    {"perfmon_readGroupCounters", AUDIT_UNFOLLOWED, TAKES_OWN_SETS},
    {"perfmon_readGroupThreadCounters", AUDIT_UNFOLLOWED, TAKES_OWN_SETS},
};

/* LIKWID's own call the C ones, whose result tells whether they failed. The front's do not. */
static const struct followed_function followed_in_front[] = {
    {"likwid_markerstartregion_", AUDIT_MARKER_START, TAKES_FORTRAN_MARKER},
    {"likwid_markerstopregion_", AUDIT_MARKER_STOP, TAKES_FORTRAN_MARKER},
    {"likwid_markerinit_", AUDIT_NONE, TAKES_OWN_SETS},
    {"likwid_markernextgroup_", AUDIT_NONE, TAKES_OWN_SETS},
    {"likwid_markerclose_", AUDIT_NONE, TAKES_OWN_SETS},
};

static const struct followed_function allocators[] = {
    {"malloc", AUDIT_NONE, TAKES_BYTES},
    {"valloc", AUDIT_NONE, TAKES_BYTES},
    {"_Znwm", AUDIT_NONE, TAKES_BYTES}, /* new, which other allocators than glibc's replace */
    {"_Znam", AUDIT_NONE, TAKES_BYTES},
    {"_ZnwmSt11align_val_t", AUDIT_NONE, TAKES_BYTES},
    {"_ZnamSt11align_val_t", AUDIT_NONE, TAKES_BYTES},
    {"calloc", AUDIT_NONE, TAKES_TWO_FACTORS},
    {"realloc", AUDIT_NONE, TAKES_BYTES_SECOND},
    {"memalign", AUDIT_NONE, TAKES_BYTES_SECOND},
    {"aligned_alloc", AUDIT_NONE, TAKES_BYTES_SECOND},
    {"posix_memalign", AUDIT_NONE, TAKES_POINTER_AND_BYTES_THIRD},
};

static const char *const prefixes[] = {"PAPI_",       "PAPIF_",        "papif_",
                                       "papi_rdpmc_", "likwid_marker", "perfmon_"};

/* What follows the prefix in PAPI 5.6 to 7.2 and LIKWID 5, in lower case. A file that has the API
 * linked in does not say where each function came from. */
static const char stems[] =
    " accum accum_counters add_event add_events add_named_event assign_eventset_component attach "
    "cleanup_eventset create_eventset destroy_eventset detach disable_component "
    "disable_component_by_name enum_cmp_event enum_dev_type enum_event epc event_code_to_name "
    "event_name_to_code flips flips_rate flops flops_rate get_clockrate get_cmp_opt "
    "get_component_index get_component_info get_dev_attr get_dev_type_attr get_dmem_info "
    "get_domain get_event_component get_event_info get_eventset_component get_exe_info "
    "get_executable_info get_granularity get_hardware_info get_multiplex get_opt "
    "get_overflow_event_index get_preload get_real_cyc get_real_nsec get_real_usec "
    "get_shared_lib_info get_thr_specific get_virt_cyc get_virt_nsec get_virt_usec hl_read "
    "hl_region_begin hl_region_end hl_stop ipc is_initialized library_init list_events "
    "list_threads lock multiplex_init num_cmp_hwctrs num_components num_counters num_events "
    "num_hwctrs overflow perror profil query_event query_named_event rate_stop read read_counters "
    "read_ts register_thread remove_event remove_events remove_named_event reset set_cmp_domain "
    "set_cmp_granularity set_debug set_domain set_event_domain set_granularity set_inherit "
    "set_multiplex set_opt set_thr_specific shutdown sprofil start start_counters state stop "
    "stop_counters strerror thread_id thread_init unlock unregister_thread unregster_thread write "
    "init threadinit nextgroup close registerregion startregion stopregion getregion resetregion "
    "writefile ";

/* Their functions count only in a file that defines `sign`. */
static const struct {
    const char *name, *sign, *prefixes[LAYER_PREFIXES];
} known_layers[] = {
    {"Caliper", "cali_begin", {"cali_", "_ZN4cali", "_ZNK4cali", "__caliper_mod_MOD_"}},
    {"TAU", "Tau_start_timer", {"Tau_", "__cyg_profile_func_"}},
    {"Score-P", "SCOREP_EnterRegion", {"SCOREP_", "scorep_plugin_", "__cyg_profile_func_"}},
    {"Score-P", "SCOREP_User_RegionEnter", {"SCOREP_"}},
    {"GPTL", "GPTLstart", {"GPTL", "gptl", "__cyg_profile_func_"}},
};

static bool starts_with(const char *name, const char *prefix)
{
    return *name == *prefix && !VG_(strncmp)(name, prefix, VG_(strlen)(prefix));
}

static const struct followed_function *find(const struct followed_function *table, size_t count,
                                            const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (*name == *table[i].name && !VG_(strcmp)(name, table[i].name))
            return &table[i];
    }
    return NULL;
}

/* What follows one of the API's prefixes, or NULL. */
static const char *stem_of(const char *name)
{
    for (size_t i = 0; i < LENGTH(prefixes); i++) {
        if (starts_with(name, prefixes[i]))
            return name + VG_(strlen)(prefixes[i]);
    }
    return NULL;
}

void names_survey(struct file_traits *file, const char *name)
{
    if (stem_of(name)) {
        file->has_api |= !starts_with(name, "perfmon_") && find(followed, LENGTH(followed), name);
        file->has_front |= !VG_(strcmp)(name, "papi_rdpmc_front");
    }
    for (uint32_t i = 0; i < LENGTH(known_layers); i++) {
        if (*name != *known_layers[i].sign || VG_(strcmp)(name, known_layers[i].sign))
            continue;
        file->known_layers |= 1U << i;
        audit_ring_tell(AUDIT_LAYER, known_layers[i].name, 0);
    }
}

void names_survey_slot(struct file_traits *file, const char *name)
{
    file->links_api |= starts_with(name, "PAPI_") && find(followed, LENGTH(followed), name);
}

static bool is_own_library(const struct file_traits *file)
{
    const char *name = VG_(basename)(file->path);

    return !file->is_program && (starts_with(name, "libpapi") || starts_with(name, "liblikwid"));
}

/* Fortran's names come in either case, and with up to two underscores after them. */
static bool is_known_stem(const char *stem)
{
    char word[STEM_BYTES] = " ";
    size_t length = 1;

    for (; *stem && length < sizeof word - 2; stem++)
        word[length++] = VG_(tolower)(*stem);
    while (word[length - 1] == '_')
        length--;
    word[length] = ' ';
    word[length + 1] = '\0';
    return VG_(strstr)(stems, word) != NULL;
}

const char *names_demangle(const char *name)
{
    const char *demangled = name;

    VG_(demangle)(True, False, name, &demangled);
    return demangled;
}

/* Also without an ending, such as .so.1.2, .constprop.0 or a list of parameters. */
static bool matches(const char *pattern, const char *name)
{
    static char stem[AUDIT_TEXT_BYTES];

    VG_(strncpy)(stem, name, sizeof stem - 1);
    for (size_t end = VG_(strlen)(stem); end > 0; end--) {
        if (stem[end] && stem[end] != '.' && stem[end] != '(')
            continue;
        stem[end] = '\0';
        if (VG_(string_match)(pattern, stem))
            return true;
    }
    return false;
}

/* A library's weak functions are copies of templates, which the program may end up calling. A
 * pattern such as timer_* does not mean libc's functions. */
static bool is_chosen_by(const char *pattern, const struct file_traits *file, const char *name,
                         const char *demangled, bool is_global)
{
    const char *library = VG_(strchr)(pattern, '/') ? file->path : VG_(basename)(file->path);

    if (is_global && !file->is_program && matches(pattern, library))
        return true;
    return !file->is_runtime &&
           (matches(pattern, name) || (demangled != name && matches(pattern, demangled)));
}

static bool is_in_chosen_layer(const struct file_traits *file, const char *name, bool is_global)
{
    static bool has_matched[AUDIT_LAYERS];
    const char *demangled = audit_ring.layer_count ? names_demangle(name) : name;
    bool is_in = false;

    for (uint32_t i = 0; i < audit_ring.layer_count && VG_(strcmp)(name, "main"); i++) {
        if (!is_chosen_by(audit_ring.layers[i], file, name, demangled, is_global))
            continue;
        if (!has_matched[i])
            audit_ring_tell(AUDIT_LAYER, audit_ring.layers[i], 0);
        is_in = has_matched[i] = true;
    }
    return is_in;
}

static bool is_in_known_layer(const struct file_traits *file, const char *name)
{
    for (uint32_t mask = file->known_layers; mask; mask &= mask - 1) {
        const char *const *own = known_layers[__builtin_ctz(mask)].prefixes;

        for (uint32_t i = 0; i < LAYER_PREFIXES && own[i]; i++) {
            if (starts_with(name, own[i]))
                return true;
        }
    }
    return false;
}

struct api_function names_classify(const struct file_traits *file, const char *name, bool is_global)
{
    const char *stem = file->has_api ? stem_of(name) : NULL;
    const struct followed_function *known =
        stem ? find(followed, LENGTH(followed), name) : find(allocators, LENGTH(allocators), name);

    if (!known && stem && file->has_front)
        known = find(followed_in_front, LENGTH(followed_in_front), name);
    if (known)
        return (struct api_function){name, known->kind, known->signature,
                                     stem ? ROLE_LIBRARY : ROLE_ALLOCATOR};
    if (stem && (is_own_library(file) || is_known_stem(stem)))
        return (struct api_function){name, .role = ROLE_LIBRARY};

    const bool is_layer =
        is_in_chosen_layer(file, name, is_global) || is_in_known_layer(file, name);
    return (struct api_function){name, .role = is_layer ? ROLE_LAYER : ROLE_NONE};
}

bool names_is_runtime(const char *path)
{
    static const char *const patterns[] = {"libc.so*", "libc-2*", "libgomp*", "libomp.so*",
                                           "libiomp5*"};

    for (size_t i = 0; i < LENGTH(patterns); i++) {
        if (VG_(string_match)(patterns[i], VG_(basename)(path)))
            return true;
    }
    return false;
}

enum audit_linkage names_linkage(const struct file_traits *file)
{
    const char *drop_in = file->has_front ? VG_(getenv)("PAPI_RDPMC_DROP_IN") : NULL;

    if (drop_in && !VG_(strcmp)(drop_in, "1"))
        return LINKAGE_DROP_IN;
    if (file->is_program)
        return LINKAGE_STATIC;
    return is_own_library(file) || file->links_api ? LINKAGE_SHARED : LINKAGE_EMBEDDED;
}
