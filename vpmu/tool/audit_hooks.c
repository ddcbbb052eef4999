/* The API starts at the instruction that leads to it, so that the call, the linker's stub and lazy
 * binding are its cost and not the program's. */
#include "audit_hooks.h"

#include "audit.h"
#include "audit_layout.h"

#define PREFIX_BND 0xf2
#define PREFIX_ADDRESS_SIZE 0x67 /* the linker pads a relaxed call with it */
#define CALL_RELATIVE 0xe8
#define JUMP_RELATIVE 0xe9
#define INDIRECT 0xff
#define MODRM_CALL_SLOT 0x15
#define MODRM_JUMP_SLOT 0x25
#define BRANCH_BYTES_MAX 7

struct branch {
    enum {
        BRANCH_OTHER,
        BRANCH_DIRECT,
        BRANCH_CALL_SLOT,
        BRANCH_JUMP_SLOT
    } kind;
    int64_t distance; /* from the instruction to its target or slot */
};

static struct branch branch_at(uint64_t address)
{
    uint8_t bytes[BRANCH_BYTES_MAX];
    struct branch branch = {BRANCH_OTHER, 0};
    int32_t displacement;

    if (!guest_read(bytes, address, sizeof bytes))
        return branch;

    const uint8_t *code = bytes + (*bytes == PREFIX_BND || *bytes == PREFIX_ADDRESS_SIZE);
    if (*code == CALL_RELATIVE || *code == JUMP_RELATIVE)
        branch.kind = BRANCH_DIRECT;
    else if (*code == INDIRECT && (code[1] == MODRM_CALL_SLOT || code[1] == MODRM_JUMP_SLOT))
        branch.kind = *++code == MODRM_CALL_SLOT ? BRANCH_CALL_SLOT : BRANCH_JUMP_SLOT;
    VG_(memcpy)(&displacement, ++code, sizeof displacement);
    branch.distance = code + sizeof displacement - bytes + displacement;
    return branch;
}

static struct place beside(struct place place, int64_t distance)
{
    return (struct place){place.object, place.address + distance};
}

static bool is_api_stub(uint64_t address, struct place place)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    uint8_t start[sizeof endbr64];
    const int64_t skipped =
        guest_read(start, address, sizeof start) && !VG_(memcmp)(start, endbr64, sizeof start)
            ? sizeof start
            : 0;
    const struct branch branch = branch_at(address + skipped);

    return branch.kind == BRANCH_JUMP_SLOT &&
           object_has_api_slot(beside(place, skipped + branch.distance));
}

static bool leads_to_api(uint64_t address, struct place place)
{
    const struct branch branch = branch_at(address);
    const struct place target = beside(place, branch.distance);

    if (branch.kind != BRANCH_DIRECT)
        return branch.kind != BRANCH_OTHER && object_has_api_slot(target);

    const struct api_function *function = object_function_at(target);
    return function ? function->role != ROLE_ALLOCATOR
                    : is_api_stub(address + branch.distance, target);
}

static void hook_entry(IRSB *block, struct place place, const struct api_function *function)
{
    emit_call(block,
              CALL_OF(audit_on_entry, mkIRExprVec_6(emit_register(block, GUEST_OFFSET(RSP)),
                                                    emit_constant((uint64_t)place.object),
                                                    emit_constant((uint64_t)function),
                                                    emit_register(block, GUEST_OFFSET(RDI)),
                                                    emit_register(block, GUEST_OFFSET(RSI)),
                                                    emit_register(block, GUEST_OFFSET(RDX)))),
              NULL);
}

static void hook_branch(IRSB *block, struct place place, bool is_call, bool is_api)
{
    IRExpr *sp = emit_register(block, GUEST_OFFSET(RSP));
    IRExpr *object = emit_constant((uint64_t)place.object), *site = emit_constant(place.address);

    emit_call(block,
              is_call
                  ? CALL_OF(audit_on_call, mkIRExprVec_4(sp, object, site, emit_constant(is_api)))
                  : CALL_OF(audit_on_jump, mkIRExprVec_3(sp, object, site)),
              NULL);
}

void audit_hook_instruction(IRSB *block, uint64_t address, const struct opcode *opcode,
                            bool is_first)
{
    const struct place place = object_place(address);
    const struct api_function *function = is_first ? object_function_at(place) : NULL;

    if (is_first && address == layout_entry_point())
        emit_call(block, CALL_OF(audit_on_entry_point, mkIRExprVec_0()), NULL);
    if (function)
        hook_entry(block, place, function);
    if (opcode->kind == OPCODE_CALL)
        hook_branch(block, place, true, leads_to_api(address, place));
    else if (opcode->kind == OPCODE_JUMP && leads_to_api(address, place))
        hook_branch(block, place, false, true);
}

void audit_hook_return(IRSB *block)
{
    emit_call(block,
              CALL_OF(audit_on_return, mkIRExprVec_2(emit_register(block, GUEST_OFFSET(RSP)),
                                                     emit_register(block, GUEST_OFFSET(RAX)))),
              NULL);
}
