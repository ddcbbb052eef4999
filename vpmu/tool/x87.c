/* MMX stays with Valgrind, which keeps its values in FPREG and marks their use in FPTAG. On a CPU
 * they are x87's mantissas, so they are merged before x87's registers are next used. */
#include "x87.h"

#include "pub_tool_machine.h"

#include "host_mxcsr.h"

#define CONTROL_DEFAULT 0x37f
#define CONTROL_OF_VALGRIND 0x27f /* its dispatcher checks for this */
#define STATUS_PENDING 0x80
#define STATUS_TOP 0x3800
#define TAG_BITS 2
#define TAG_EMPTY 3
#define EXPONENT_OF_MMX 0xffff
#define FWAIT 0x9b
#define EMMS 0x77 /* after 0F */

/* Unlike fxsave, fnsave and frstor leave SSE's registers alone. */
struct fnsave_area {
    uint32_t control, status, tags, last_instruction[4];
    uint8_t stack[X87_REGISTERS][10];
};

const struct x87_registers x87_initial = {.control = CONTROL_DEFAULT, .mxcsr = MXCSR_DEFAULT};

/* Parked, they are on the host, except for the control word. */
static enum {
    IN_MEMORY,
    PARKED,
    ON_HOST
} place;

static const uint16_t valgrinds_control = CONTROL_OF_VALGRIND;

static void copy(struct x87_registers *to, const struct x87_registers *from)
{
    to->control = from->control;
    to->status = from->status;
    to->in_use = from->in_use;
    __builtin_memcpy(to->stack, from->stack, sizeof to->stack);
}

static void move_to_host(const struct x87_registers *x87)
{
    struct fnsave_area area = {x87->control, .status = x87->status};

    for (uint32_t i = 0; i < X87_REGISTERS; i++) {
        area.tags |= (x87->in_use >> i & 1 ? 0 : TAG_EMPTY) << TAG_BITS * i;
        __builtin_memcpy(area.stack[i], &x87->stack[i], sizeof area.stack[i]);
    }
    __asm__ volatile("frstor %0" : : "m"(area));
}

static void move_from_host(struct registers *registers)
{
    struct x87_registers *x87 = &registers->x87;
    struct fnsave_area area;

    if (place == IN_MEMORY)
        return;
    __asm__ volatile("fnsave %0; fldcw %1" : "=m"(area) : "m"(valgrinds_control));
    if (place == ON_HOST)
        x87->control = area.control;
    place = IN_MEMORY;
    x87->status = area.status;
    x87->in_use = 0;
    for (uint32_t i = 0; i < X87_REGISTERS; i++) {
        x87->in_use |= ((area.tags >> TAG_BITS * i & TAG_EMPTY) != TAG_EMPTY) << i;
        __builtin_memcpy(&x87->stack[i], area.stack[i], sizeof area.stack[i]);
    }
}

static void merge_mmx(struct registers *registers)
{
    VexGuestAMD64State *mmx = &registers->vex;
    struct x87_registers *x87 = &registers->x87;

    if (!mmx->guest_FPTAG[0])
        return;
    move_from_host(registers);
    x87->status &= ~STATUS_TOP;
    x87->in_use = UINT8_MAX;
    for (uint32_t i = 0; i < X87_REGISTERS; i++) {
        x87->stack[i].mantissa = mmx->guest_FPREG[i];
        x87->stack[i].exponent = EXPONENT_OF_MMX;
        mmx->guest_FPTAG[i] = 0;
    }
}

static void take_guests(struct registers *registers)
{
    merge_mmx(registers);
    if (place == IN_MEMORY)
        move_to_host(&registers->x87);
    else if (place == PARKED)
        __asm__ volatile("fldcw %0" : : "m"(registers->x87.control));
    place = ON_HOST;
}

/* fldcw would raise a pending exception. */
static void park(struct registers *registers)
{
    uint16_t status;

    if (place != ON_HOST)
        return;
    __asm__ volatile("fnstsw %0" : "=a"(status));
    if (status & STATUS_PENDING) {
        move_from_host(registers);
        return;
    }
    __asm__ volatile("fnstcw %0; fldcw %1" : "=m"(registers->x87.control) : "m"(valgrinds_control));
    place = PARKED;
}

void x87_request(IRSB *block)
{
    emit_call(block, NATIVE_CALL(take_guests, mkIRExprVec_1(IRExpr_GSPTR())), NULL);
}

static void run_fwait(void)
{
    __asm__ volatile("fwait");
}

static void run_emms(void)
{
    __asm__ volatile("emms");
}

uint32_t x87_emit(const struct instruction *in)
{
    const struct encoding *e = &in->encoding;
    const bool is_fwait = e->map == MAP_ONE_BYTE && e->code == FWAIT;
    const bool is_emms = e->map == MAP_0F && e->code == EMMS && !e->implied;

    if (e->scheme != LEGACY || e->is_unusual || !(is_fwait || is_emms))
        return 0;
    x87_request(in->block);
    emit_call(in->block, NATIVE_CALL(is_fwait ? run_fwait : run_emms, mkIRExprVec_0()), NULL);
    return e->code_end;
}

static void emit_park(IRSB *out, IRExpr *guard)
{
    emit_call(out, NATIVE_CALL(park, mkIRExprVec_1(IRExpr_GSPTR())), guard);
}

void x87_prepare(IRSB *out, const IRStmt *statement, bool *is_used)
{
    if (statement->tag == Ist_Dirty && statement->Ist.Dirty.details->cee->addr == take_guests)
        *is_used = true;
    else if (statement->tag == Ist_Exit && *is_used)
        emit_park(out, statement->Ist.Exit.guard);
}

void x87_finish_block(IRSB *out, bool is_used)
{
    if (is_used)
        emit_park(out, NULL);
}

void x87_save(struct registers *registers, struct x87_registers *to)
{
    move_from_host(registers);
    merge_mmx(registers);
    copy(to, &registers->x87);
}

void x87_restore(struct registers *registers, const struct x87_registers *from)
{
    move_from_host(registers);
    copy(&registers->x87, from);
    for (uint32_t i = 0; i < X87_REGISTERS; i++) {
        registers->vex.guest_FPREG[i] = from->stack[i].mantissa;
        registers->vex.guest_FPTAG[i] = 0;
    }
}

/* Valgrind hands out its own registers and each shadow apart. */
#define PART_BYTES sizeof(VexGuestAMD64State)
#define PARTS 2
_Static_assert(REGISTERS_OFFSET(wide) <= PARTS * PART_BYTES, "x87's lie in the first shadow");

static void read_thread(ThreadId thread, struct registers *registers)
{
    UChar *bytes = (UChar *)registers;

    for (Int part = 0; part < PARTS; part++, bytes += PART_BYTES)
        VG_(get_shadow_regs_area)(thread, bytes, part, 0, PART_BYTES);
}

static void write_thread(ThreadId thread, const struct registers *registers)
{
    const UChar *bytes = (const UChar *)registers;

    for (Int part = 0; part < PARTS; part++, bytes += PART_BYTES)
        VG_(set_shadow_regs_area)(thread, part, 0, PART_BYTES, bytes);
}

void x87_stop_thread(ThreadId thread)
{
    struct registers registers;

    if (place == IN_MEMORY)
        return;
    read_thread(thread, &registers);
    move_from_host(&registers);
    write_thread(thread, &registers);
}

void x87_save_thread(ThreadId thread, const struct vki_ucontext *context, struct x87_registers *to)
{
    struct registers registers;

    read_thread(thread, &registers);

    const uint16_t control = registers.x87.control;
    if (place != IN_MEMORY)
        copy(&registers.x87, (const struct x87_registers *)context->uc_mcontext.fpstate);
    if (place == PARKED)
        registers.x87.control = control;
    place = IN_MEMORY;
    x87_save(&registers, to);
}

void x87_restore_thread(ThreadId thread, const struct x87_registers *from)
{
    struct registers registers;

    read_thread(thread, &registers);
    x87_restore(&registers, from);
    write_thread(thread, &registers);
}
