/* Instructions and branches are added inline, a stretch at a time; each memory access calls the
 * cache, and so does each line of code that is not the latest of its set. Faults and --blame need a
 * call for every instruction instead. */
#include "instrument.h"

#include "pub_tool_options.h"

#include "audit_hooks.h"
#include "blame.h"
#include "cpuid.h"
#include "emit.h"
#include "host_mxcsr.h"
#include "privilege.h"
#include "process.h"
#include "refusal.h"
#include "x87.h"

#define CLIENT_REQUEST_INSTRUCTIONS 5

struct translation {
    IRSB *out;
    struct tallies unadded;
    uint64_t fetched_line;
    bool has_guests_mxcsr, uses_x87;

    /* The instruction in hand */
    uint64_t address;
    struct opcode opcode;
    bool is_decoded, has_loaded;
    IRExpr *vector_address; /* a vector load that may have more pieces to come */
    uint64_t vector_bytes;
};

void instrument_init(void)
{
    /* Otherwise a load whose result is overwritten disappears before the tool sees it. */
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtEachInsn;
    VG_(clo_px_file_backed) = VexRegUpdAllregsAtEachInsn;
    /* Chasing runs instructions beyond a branch speculatively. */
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
}

static void add_instructions(struct translation *t)
{
    for (enum tally tally = 0; tally < TALLY_FIRST_OF_CACHES; tally++) {
        if (t->unadded.of[tally])
            emit_add(t->out, tally, emit_constant(t->unadded.of[tally]));
        t->unadded.of[tally] = 0;
    }
}

static void add_one_if(struct translation *t, enum tally tally, IRExpr *guard)
{
    emit_add(t->out, tally,
             guard ? emit_value(t->out, Ity_I64, IRExpr_Unop(Iop_1Uto64, guard))
                   : emit_constant(1));
}

static void retire(struct translation *t, IRExpr *guard)
{
    if (process_needs_steps())
        emit_call(t->out, CALL_OF(process_step, mkIRExprVec_1(emit_constant(t->address))), guard);
    else if (guard)
        add_one_if(t, TALLY_INSTRUCTIONS, guard);
    else
        t->unadded.of[TALLY_INSTRUCTIONS]++;
}

/* Counts what depends on where the instruction goes next, should `guard` hold. */
static void count_outcome(struct translation *t, uint64_t target, IRExpr *guard)
{
    if (t->opcode.kind == OPCODE_CONDITIONAL && target == t->opcode.next)
        add_one_if(t, TALLY_NOT_TAKEN, guard);
    else if (t->opcode.kind == OPCODE_REPEATED && target == t->opcode.next)
        retire(t, guard);
    else if (t->opcode.kind == OPCODE_REPEATED)
        add_one_if(t, TALLY_REPEATS, guard);
}

static void count_access(struct translation *t, bool is_store, IRExpr *address, uint64_t bytes,
                         IRExpr *guard)
{
    IRExpr **arguments = mkIRExprVec_2(address, emit_constant(bytes));

    if (t->opcode.kind == OPCODE_REGISTER_BIT)
        return;
    t->has_loaded |= !is_store;
    if (t->opcode.kind == OPCODE_REPEATED)
        add_one_if(t, is_store ? TALLY_REPEATED_STORES : TALLY_REPEATED_LOADS, guard);
    if (is_store && t->opcode.streams) {
        emit_call(t->out, CALL_OF(cache_stream, arguments), guard);
    } else if (machine.settings.audit[0]) {
        IRExpr **audited = mkIRExprVec_3(address, emit_constant(bytes), emit_constant(t->address));

        emit_call(t->out,
                  is_store ? CALL_OF(cache_store_audited, audited)
                           : CALL_OF(cache_load_audited, audited),
                  guard);
    } else {
        emit_call(t->out,
                  is_store ? CALL_OF(cache_store, arguments) : CALL_OF(cache_load, arguments),
                  guard);
    }
    if (machine.settings.blame[0])
        emit_call(t->out,
                  CALL_OF(blame_access,
                          mkIRExprVec_3(emit_constant(t->address), address, emit_constant(bytes))),
                  guard);
}

static void count_load(struct translation *t, IRExpr *address, uint64_t bytes)
{
    if (t->opcode.kind != OPCODE_VECTOR) {
        count_access(t, false, address, bytes, NULL);
        return;
    }
    if (!t->vector_bytes)
        t->vector_address = address;
    t->vector_bytes += bytes;
}

/* For each way out of it; `guard` is NULL for the last. */
static void end_instruction(struct translation *t, uint64_t target, IRExpr *guard)
{
    if (t->vector_bytes)
        count_access(t, false, t->vector_address, t->vector_bytes, NULL);
    t->vector_bytes = 0;
    count_outcome(t, target, guard);
}

static void fetch(struct translation *t, uint64_t line)
{
    if (line == t->fetched_line)
        return;
    t->fetched_line = line;

    IRExpr *latest = emit_value(
        t->out, Ity_I64,
        IRExpr_Load(Iend_LE, Ity_I64, emit_constant((uint64_t)&latest_code[line % L1I_SETS_STEP])));
    emit_call(t->out,
              CALL_OF(cache_fetch, mkIRExprVec_2(emit_constant(line), emit_constant(t->address))),
              emit_value(t->out, Ity_I1, IRExpr_Binop(Iop_CmpNE64, latest, emit_constant(line))));
}

static void begin_instruction(struct translation *t, uint64_t address, uint32_t length)
{
    static const enum tally branch_tallies[] = {[OPCODE_JUMP] = TALLY_JUMPS,
                                                [OPCODE_CALL] = TALLY_CALLS,
                                                [OPCODE_RETURN] = TALLY_RETURNS,
                                                [OPCODE_CONDITIONAL] = TALLY_CONDITIONALS};

    const bool is_first = !t->address;

    t->address = address;
    t->opcode = opcode_at(address, length);
    t->is_decoded = length && t->opcode.kind != OPCODE_RDPMC;
    t->has_loaded = false;

    const enum opcode_kind kind = t->opcode.kind;
    if (machine.settings.audit[0] && (is_first || kind == OPCODE_CALL || kind == OPCODE_JUMP)) {
        add_instructions(t);
        audit_hook_instruction(t->out, address, &t->opcode, is_first);
    }
    fetch(t, address / LINE_BYTES);
    if (t->opcode.next > address)
        fetch(t, (t->opcode.next - 1) / LINE_BYTES);
    if (t->is_decoded && kind != OPCODE_REPEATED && kind < OPCODE_UD)
        retire(t, NULL);
    t->unadded.of[t->opcode.arithmetic.tally] += t->opcode.arithmetic.times;
    if (process_needs_steps())
        add_instructions(t);
    if (kind >= OPCODE_JUMP && kind <= OPCODE_CONDITIONAL)
        add_one_if(t, branch_tallies[kind], NULL);
    /* Valgrind drops a prefetch, and rounds the address of a clflush to 256 bytes. */
    if (kind == OPCODE_CLFLUSH)
        emit_call(t->out,
                  CALL_OF(cache_flush,
                          mkIRExprVec_1(emit_address(t->out, &t->opcode.operand, t->opcode.next))),
                  NULL);
    if (kind == OPCODE_PREFETCH)
        emit_call(
            t->out,
            CALL_OF(cache_prefetch,
                    mkIRExprVec_3(emit_address(t->out, &t->opcode.operand, t->opcode.next),
                                  emit_constant(t->opcode.prefetch), emit_constant(t->address))),
            NULL);
}

static uint64_t bytes_of(const struct translation *t, const IRExpr *data)
{
    return sizeofIRType(typeOfIRExpr(t->out->tyenv, data));
}

/* A locked instruction appears as a load and then a compare-and-swap of the same place. */
static void count_swap(struct translation *t, const IRCAS *swap)
{
    const uint64_t bytes = bytes_of(t, swap->dataLo) * (swap->dataHi ? 2 : 1);

    if (!t->has_loaded)
        count_access(t, false, swap->addr, bytes, NULL);
    count_access(t, true, swap->addr, bytes, NULL);
}

static void count_accesses(struct translation *t, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *data = statement->Ist.WrTmp.data;

        if (data->tag == Iex_Load)
            count_load(t, data->Iex.Load.addr, sizeofIRType(data->Iex.Load.ty));
        break;
    }
    case Ist_Store:
        count_access(t, true, statement->Ist.Store.addr, bytes_of(t, statement->Ist.Store.data),
                     NULL);
        break;
    case Ist_LoadG: {
        const IRLoadG *load = statement->Ist.LoadG.details;
        IRType widened, loaded;

        typeOfIRLoadGOp(load->cvt, &widened, &loaded);
        count_access(t, false, load->addr, sizeofIRType(loaded), load->guard);
        break;
    }
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;

        count_access(t, true, store->addr, bytes_of(t, store->data), store->guard);
        break;
    }
    case Ist_CAS:
        count_swap(t, statement->Ist.CAS.details);
        break;
    case Ist_Dirty: {
        const IRDirty *call = statement->Ist.Dirty.details;

        if (call->mFx == Ifx_Read || call->mFx == Ifx_Modify)
            count_access(t, false, call->mAddr, call->mSize, call->guard);
        if (call->mFx == Ifx_Write || call->mFx == Ifx_Modify)
            count_access(t, true, call->mAddr, call->mSize, call->guard);
        break;
    }
    default:
        break;
    }
}

static void amend_cpuid(struct translation *t, IRStmt *valgrinds_answer)
{
    IRExpr *leaf = emit_register(t->out, GUEST_OFFSET(RAX));
    IRExpr *subleaf = emit_register(t->out, GUEST_OFFSET(RCX));
    IRDirty *call = CALL_OF(cpuid_amend, mkIRExprVec_3(IRExpr_GSPTR(), leaf, subleaf));

    addStmtToIRSB(t->out, valgrinds_answer);
    emit_call(t->out, emit_with_registers(call), NULL);
}

static void put_half(struct translation *t, size_t offset, IROp half, IRExpr *value)
{
    IRExpr *narrow = emit_value(t->out, Ity_I32, IRExpr_Unop(half, value));

    emit_put(t->out, offset, emit_value(t->out, Ity_I64, IRExpr_Unop(Iop_32Uto64, narrow)));
}

static void go_past_undecoded(struct translation *t)
{
    retire(t, NULL);
    t->out->next = emit_constant(t->opcode.next);
    t->out->jumpkind = Ijk_Boring;
}

/* Valgrind ends the block at rdpmc, which it cannot decode. The value excludes the rdpmc itself. */
static void finish_with_rdpmc(struct translation *t)
{
    IRDirty *call = CALL_OF(process_rdpmc, mkIRExprVec_2(emit_register(t->out, GUEST_OFFSET(RCX)),
                                                         emit_constant(t->address)));

    add_instructions(t);

    IRExpr *value = emit_result(t->out, call);
    emit_exit(t->out, IRExpr_Binop(Iop_CmpEQ64, value, emit_constant(RDPMC_FAULT)), Ijk_SigSEGV,
              t->address);
    put_half(t, GUEST_OFFSET(RAX), Iop_64to32, value);
    put_half(t, GUEST_OFFSET(RDX), Iop_64HIto32, value);
    go_past_undecoded(t);
}

/* Nor can it decode rdfsbase and its kin. */
static void finish_with_base_access(struct translation *t)
{
    const struct operand *operand = &t->opcode.operand;
    const size_t general = general_offset(operand->base);
    const size_t base =
        operand->segment_prefix == PREFIX_FS ? GUEST_OFFSET(FS_CONST) : GUEST_OFFSET(GS_CONST);
    const bool reads = t->opcode.kind == OPCODE_READ_BASE;
    IRExpr *value = emit_register(t->out, reads ? base : general);

    if (operand->has_32_bits)
        put_half(t, reads ? general : base, Iop_64to32, value);
    else
        emit_put(t->out, reads ? general : base, value);
    go_past_undecoded(t);
}

/* The CPU raises a general-protection fault, which Linux turns into SIGSEGV. */
static void finish_with_msr_access(struct translation *t)
{
    emit_call(
        t->out,
        CALL_OF(privilege_refuse_msr, mkIRExprVec_2(emit_constant(t->opcode.kind == OPCODE_WRMSR),
                                                    emit_constant(t->address))),
        NULL);
    t->out->next = emit_constant(t->address);
    t->out->jumpkind = Ijk_SigSEGV;
}

/* On a CPU these are five instructions that do nothing. A library that learnt of Valgrind from
 * them would take another path than on hardware, as hwloc does. */
static void ignore_client_request(struct translation *t)
{
    for (int i = 1; i < CLIENT_REQUEST_INSTRUCTIONS; i++)
        retire(t, NULL);
    t->out->jumpkind = Ijk_Boring;
}

static void finish_block(struct translation *t)
{
    const IRExpr *next = t->out->next;

    end_instruction(t, next->tag == Iex_Const ? next->Iex.Const.con->Ico.U64 : 0, NULL);
    if (t->out->jumpkind == Ijk_NoDecode && t->opcode.kind == OPCODE_RDPMC)
        finish_with_rdpmc(t);
    else if (t->opcode.kind == OPCODE_READ_BASE || t->opcode.kind == OPCODE_WRITE_BASE)
        finish_with_base_access(t);
    else if (t->opcode.kind == OPCODE_RDMSR || t->opcode.kind == OPCODE_WRMSR)
        finish_with_msr_access(t);
    else if (t->out->jumpkind == Ijk_NoDecode && t->opcode.kind != OPCODE_UD)
        emit_call(t->out,
                  CALL_OF(refusal_note_untranslated, mkIRExprVec_1(emit_constant(t->address))),
                  NULL);
    /* Valgrind takes clflush for a sign of changed code, and would search its translations. */
    else if (t->opcode.kind == OPCODE_CLFLUSH)
        t->out->jumpkind = Ijk_Boring;
    else if (t->out->jumpkind == Ijk_ClientReq)
        ignore_client_request(t);
    add_instructions(t);
    if (machine.settings.audit[0] && t->opcode.kind == OPCODE_RETURN)
        audit_hook_return(t->out);
}

/* A block stops at the address of an instruction that was refused. */
static uint32_t decoded_length(const IRSB *block, const IRStmt *mark)
{
    const bool is_refused = block->jumpkind == Ijk_NoDecode && block->next->tag == Iex_Const &&
                            block->next->Iex.Const.con->Ico.U64 == mark->Ist.IMark.addr;

    return is_refused ? 0 : mark->Ist.IMark.len;
}

IRSB *instrument_block(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                       const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                       IRType host_word)
{
    struct translation t = {.out = deepCopyIRSBExceptStmts(in)};

    (void)closure, (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    for (Int i = 0; i < in->stmts_used; i++) {
        IRStmt *statement = in->stmts[i];

        if (!host_mxcsr_prepare(t.out, statement, &t.has_guests_mxcsr))
            continue;
        x87_prepare(t.out, statement, &t.uses_x87);
        if (statement->tag == Ist_IMark) {
            end_instruction(&t, statement->Ist.IMark.addr, NULL);
            addStmtToIRSB(t.out, statement);
            begin_instruction(&t, statement->Ist.IMark.addr, decoded_length(in, statement));
        } else if (statement->tag == Ist_Exit) {
            end_instruction(&t, statement->Ist.Exit.dst->Ico.U64, statement->Ist.Exit.guard);
            add_instructions(&t);
            addStmtToIRSB(t.out, statement);
        } else if (statement->tag == Ist_Dirty && t.opcode.kind == OPCODE_CPUID) {
            amend_cpuid(&t, statement);
        } else if (statement->tag != Ist_NoOp) {
            addStmtToIRSB(t.out, statement);
            /* What precedes the first instruction is Valgrind's own. */
            if (t.address)
                count_accesses(&t, statement);
        }
    }
    host_mxcsr_finish_block(t.out, t.has_guests_mxcsr);
    x87_finish_block(t.out, t.uses_x87);
    finish_block(&t);
    return t.out;
}
