/* The latest refusal is kept, since a program may have caught an earlier one. */
#include "refusal.h"

#include "elf_file.h"
#include "opcode.h"

static void locate(struct refusal *refusal)
{
    const NSegment *mapped = VG_(am_find_nsegment)(refusal->address);
    const char *path = mapped && mapped->kind == SkFileC ? VG_(am_get_filename)(mapped) : NULL;

    if (!path)
        return;
    VG_(strncpy)(refusal->file, path, sizeof refusal->file - 1);

    const uint64_t offset = refusal->address - mapped->start + (uint64_t)mapped->offset;
    struct elf_file file = elf_open(refusal->file);
    elf_code_address(file.segments, file.segment_count, offset, &refusal->address);
    elf_close(&file);
    VG_(free)(file.segments);
}

void refusal_note(uint64_t address, enum refusal_cause cause, enum extension extension)
{
    static struct refusal refusal;
    struct encoding encoding;

    refusal = (struct refusal){cause, .address = address};
    opcode_read(&encoding, address);
    VG_(memcpy)(refusal.bytes, encoding.bytes, sizeof refusal.bytes);
    if (extension != ISA_COUNT)
        VG_(strcpy)(refusal.extension, extension_gcc_name(extension));
    locate(&refusal);
    machine_lock();
    machine.settings.refusal = refusal;
    machine_unlock();
}

void refusal_note_untranslated(uint64_t address)
{
    struct encoding encoding;

    opcode_read(&encoding, address);

    const struct form *form = form_of(&encoding);
    const enum extension lacking = form_lacks(form, &encoding);
    if (lacking != ISA_COUNT)
        refusal_note(address, REFUSED_BY_HOST, lacking);
    else
        refusal_note(address, REFUSED_UNKNOWN, form ? form->extension : ISA_COUNT);
}
