/* The virtual PMU as a Valgrind tool: start-up, and the parts of Valgrind that it turns off. */
#include "core.h"

#include "pub_tool_clientstate.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"

#include "audit.h"
#include "audit_pinning.h"
#include "audit_thread.h"
#include "audit_turns.h"
#include "bank.h"
#include "cache.h"
#include "instrument.h"
#include "mapping.h"
#include "perf_open.h"
#include "process.h"
#include "syscall.h"
#include "vector_state.h"
#include "x87.h"
#include "zero_page.h"

#include <linux/auxvec.h>

#define PRELOAD_NAME "/vgpreload_core-amd64-linux.so"
#define STACK_GUARD_BYTES (2 * PAGE_BYTES)
#define TRANSLATION_BYTES 400
#define HWCAP2_FSGSBASE 2

static int inherited_fd = -1;

static bool is_machine_option(const char *argument)
{
    return !VG_(strncmp)(argument, MACHINE_FD_OPTION, sizeof MACHINE_FD_OPTION - 1);
}

static Bool take_option(const HChar *argument)
{
    if (!is_machine_option(argument))
        return False;
    inherited_fd = (int)VG_(strtoll10)(argument + sizeof MACHINE_FD_OPTION - 1, NULL);
    return True;
}

static void print_usage(void)
{
    VG_(printf)("    " MACHINE_FD_OPTION "N    the shared memory that pmc-vpmu prepared\n");
}

/* Valgrind gives its own arguments to each program that the guest executes. */
static void pass_machine_on(void)
{
    static char option[sizeof MACHINE_FD_OPTION + 16];

    VG_(sprintf)(option, MACHINE_FD_OPTION "%d", machine_fd);
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        char **argument = VG_(indexXA)(VG_(args_for_valgrind), i);

        if (is_machine_option(*argument))
            *argument = option;
    }
}

/* Valgrind's library serves only tools that replace functions, and loading it would be counted. */
static void drop_preloaded_library(void)
{
    char *list = VG_(getenv)("LD_PRELOAD");
    const char *rest = list ? VG_(strstr)(list, PRELOAD_NAME) : NULL;

    if (!rest)
        return;
    rest += sizeof PRELOAD_NAME - 1;
    rest += *rest == ':';
    VG_(memmove)(list, rest, VG_(strlen)(rest) + 1);
}

/* As Linux does from 5.9 on. Valgrind has turned each entry that it does not know into AT_IGNORE.
 */
static void announce_base_registers(void)
{
    uint64_t *entry = guest_auxiliary_entry(AT_IGNORE);

    if (entry[0] == AT_IGNORE) {
        entry[0] = AT_HWCAP2;
        entry[1] = HWCAP2_FSGSBASE;
    }
}

/* papi_avail calls every preset of PAPI's table available. Other programs keep the whole table, so
 * that we see the event that they ask for, and can say why it is refused. */
static void narrow_listed_presets(void)
{
    char *table = VG_(getenv)(VPMU_PRESETS_VARIABLE);

    if (table && !VG_(strcmp)(VG_(basename)(VG_(args_the_exename)), "papi_avail"))
        VG_(memcpy)(table - sizeof VPMU_PRESETS_VARIABLE, "PAPI", 4);
}

/* Valgrind grows the main stack on demand, by catching SIGSEGV. A parent that waits with ptrace
 * would see those signals, and a buffer in the part not yet grown would seem unmapped to us. */
static void on_first_instruction(ThreadId thread)
{
    static bool has_begun; /* a later thread may get the first one's id */
    const Addr limit = VG_(thread_get_stack_max)(thread) - VG_(thread_get_stack_size)(thread);

    if (has_begun)
        return;
    has_begun = true;
    VG_(extend_stack)(thread, VG_PGROUNDUP(limit) + STACK_GUARD_BYTES);
    vector_state_set_mxcsr(thread, MXCSR_DEFAULT);
    x87_restore_thread(thread, &x87_initial);
    audit_begin_process();
}

static void on_thread_create(ThreadId parent, ThreadId child)
{
    audit_thread_create(child);
    if (parent != VG_INVALID_THREADID)
        process_create_thread(child);
}

static void on_thread_start(ThreadId thread, ULong blocks)
{
    (void)blocks;
    turns_begin(thread);
    cache_switch_thread(thread);
    audit_thread_switch(thread);
    process_switch_thread(thread);
    pinning_avoid_taken_cpus();
}

/* Valgrind's scheduler takes over at least every 100,000 blocks. */
static void on_thread_stop(ThreadId thread, ULong blocks)
{
    (void)blocks;
    x87_stop_thread(thread);
    process_settle_if_due();
}

static void on_thread_exit(ThreadId thread)
{
    cache_end_thread(thread);
    audit_thread_exit(thread);
    process_end_thread(thread);
}

static void start(void)
{
    if (machine_attach(inherited_fd))
        bank_init_all();
    pass_machine_on();
    drop_preloaded_library();
    announce_base_registers();
    narrow_listed_presets();
    cache_init(&machine.settings);
    instrument_init();
    mapping_init();
    zero_page_init();
    process_init();
    audit_init();

    /* exec may have closed descriptors. */
    process_enter();
    perf_release_closed();
    process_leave();
}

static void finish(Int status)
{
    (void)status;
    for (ThreadId thread = 0; thread < VG_N_THREADS; thread++)
        on_thread_exit(thread);
    audit_thread_end_process();
    process_exit();
}

static void introduce(void)
{
    VG_(details_name)("vpmu");
    VG_(details_version)(NULL);
    VG_(details_description)("a virtual performance monitoring unit");
    VG_(details_copyright_author)("Part of papi-rdpmc.");
    VG_(details_bug_reports_to)("the papi-rdpmc project");
    VG_(details_avg_translation_sizeB)(TRANSLATION_BYTES);
    VG_(basic_tool_funcs)(start, instrument_block, finish);
    VG_(needs_command_line_options)(take_option, print_usage, print_usage);
    VG_(track_pre_thread_first_insn)(on_first_instruction);
    VG_(track_pre_thread_ll_create)(on_thread_create);
    VG_(track_start_client_code)(on_thread_start);
    VG_(track_stop_client_code)(on_thread_stop);
    VG_(track_pre_thread_ll_exit)(on_thread_exit);
    syscall_init();
}

VG_DETERMINE_INTERFACE_VERSION(introduce)

/* The linker sends the core's calls of the following functions here. */
ULong __real_vgPlain_di_notify_mmap(Addr start, Bool allow_valgrinds_own, Int fd);
ULong __wrap_vgPlain_di_notify_mmap(Addr start, Bool allow_valgrinds_own, Int fd);
void __wrap_sanityCheckIRSB(const IRSB *block, const HChar *stage, Bool flat, IRType word);
void __real_sanityCheckIRSB(const IRSB *block, const HChar *stage, Bool flat, IRType word);
void __wrap_vgPlain_pp_ExeContext(ExeContext *trace);
UInt __wrap_vgPlain_umsg(const HChar *format, ...);
UInt __wrap_vgPlain_dmsg(const HChar *format, ...);

/* Reading symbols is most of a short program's time, and only --blame needs them. */
ULong __wrap_vgPlain_di_notify_mmap(Addr start, Bool allow_valgrinds_own, Int fd)
{
    return machine.settings.blame[0] ? __real_vgPlain_di_notify_mmap(start, allow_valgrinds_own, fd)
                                     : 0;
}

/* Checking every translation is a seventh of the rest. It stays on under --blame, which is slow
 * anyway and emits the most code. */
void __wrap_sanityCheckIRSB(const IRSB *block, const HChar *stage, Bool flat, IRType word)
{
    if (machine.settings.blame[0])
        __real_sanityCheckIRSB(block, stage, flat, word);
}

/* Remarks on the guest's signals, ioctls and system calls would mix with its own output.
 * Valgrind's failures take another way, and still show. */
UInt __wrap_vgPlain_umsg(const HChar *format, ...)
{
    (void)format;
    return 0;
}

UInt __wrap_vgPlain_dmsg(const HChar *format, ...)
{
    (void)format;
    return 0;
}

void __wrap_vgPlain_pp_ExeContext(ExeContext *trace)
{
    (void)trace;
}
