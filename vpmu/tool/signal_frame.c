/* As on Linux, a signal's handler finds MXCSR and x87's registers in its context, may change them
 * there, and starts with the defaults. The linker sends Valgrind's calls of these two functions
 * here. */
#include "host_mxcsr.h"
#include "vector_state.h"
#include "x87.h"

#include "pub_tool_machine.h"

void __real_vgPlain_sigframe_create(ThreadId, Bool on_alternate_stack, Addr top,
                                    const vki_siginfo_t *, const struct vki_ucontext *,
                                    void *handler, UInt flags, const vki_sigset_t *,
                                    void *restorer);
__typeof__(__real_vgPlain_sigframe_create) __wrap_vgPlain_sigframe_create;
void __real_vgPlain_sigframe_destroy(ThreadId, Bool has_siginfo);
__typeof__(__real_vgPlain_sigframe_destroy) __wrap_vgPlain_sigframe_destroy;

/* The frame is at the stack pointer: a return address, and then the context. */
static uint64_t address_of_saved_state(ThreadId thread)
{
    const uint64_t context = VG_(get_SP)(thread) + sizeof(Addr);
    uint64_t state = 0;

    guest_read(&state, context + offsetof(struct vki_ucontext, uc_mcontext.fpstate), sizeof state);
    return state;
}

void __wrap_vgPlain_sigframe_create(ThreadId thread, Bool on_alternate_stack, Addr top,
                                    const vki_siginfo_t *information,
                                    const struct vki_ucontext *context, void *handler, UInt flags,
                                    const vki_sigset_t *mask, void *restorer)
{
    struct x87_registers saved = {.mxcsr = host_mxcsr_recover(context, vector_state_mxcsr(thread))};
    vki_siginfo_t amended = *information;

    x87_save_thread(thread, context, &saved);
    /* The host gave the address of a stub, or of a translation. */
    if (amended.si_signo == VKI_SIGFPE && amended.si_code > 0)
        amended._sifields._sigfault._addr = (void *)VG_(get_IP)(thread);
    __real_vgPlain_sigframe_create(thread, on_alternate_stack, top, &amended, context, handler,
                                   flags, mask, restorer);
    guest_write(address_of_saved_state(thread), &saved, sizeof saved);
    vector_state_set_mxcsr(thread, MXCSR_DEFAULT);
    x87_restore_thread(thread, &x87_initial);
}

void __wrap_vgPlain_sigframe_destroy(ThreadId thread, Bool has_siginfo)
{
    struct x87_registers saved = x87_initial;

    guest_read(&saved, address_of_saved_state(thread), sizeof saved);
    __real_vgPlain_sigframe_destroy(thread, has_siginfo);
    vector_state_set_mxcsr(thread, (uint16_t)saved.mxcsr);
    x87_restore_thread(thread, &saved);
}
