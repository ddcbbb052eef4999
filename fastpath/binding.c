/* Fills the main program's jump slots for PAPI's calls, as the dynamic linker would. */
#include "binding.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <strings.h>

struct jump_slots {
    const Elf64_Rela *relocations;
    uint64_t count;
    const Elf64_Sym *symbols;
    const char *names;
    bool are_bound; /* and so perhaps read-only */
};

/* glibc has already added the load address to these entries. */
static struct jump_slots jump_slots_of(const struct link_map *program)
{
    struct jump_slots slots = {0};

    for (const Elf64_Dyn *entry = program->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        const uint64_t value = entry->d_un.d_val;

        if (entry->d_tag == DT_JMPREL && value >= program->l_addr)
            slots.relocations = (const Elf64_Rela *)value;
        else if (entry->d_tag == DT_PLTRELSZ)
            slots.count = value / sizeof(Elf64_Rela);
        else if (entry->d_tag == DT_SYMTAB)
            slots.symbols = (const Elf64_Sym *)value;
        else if (entry->d_tag == DT_STRTAB)
            slots.names = (const char *)value;
        slots.are_bound |= entry->d_tag == DT_BIND_NOW ||
                           (entry->d_tag == DT_FLAGS && value & DF_BIND_NOW) ||
                           (entry->d_tag == DT_FLAGS_1 && value & DF_1_NOW);
    }
    return slots;
}

void binding_resolve_now(void)
{
    const struct link_map *program = _r_debug.r_map;
    const struct jump_slots slots = jump_slots_of(program);

    if (!slots.relocations || !slots.symbols || !slots.names || slots.are_bound)
        return;
    for (uint64_t i = 0; i < slots.count; i++) {
        const Elf64_Rela *relocation = &slots.relocations[i];
        const Elf64_Sym *symbol = &slots.symbols[ELF64_R_SYM(relocation->r_info)];
        const char *name = slots.names + symbol->st_name;

        /* A function whose address the program takes has a value: its own stub, which is also what
         * dlsym would give. */
        if (ELF64_R_TYPE(relocation->r_info) != R_X86_64_JUMP_SLOT || symbol->st_value ||
            (strncasecmp(name, "PAPI_", 5) != 0 && strncasecmp(name, "PAPIF_", 6) != 0))
            continue;

        const uintptr_t function = (uintptr_t)dlsym(RTLD_DEFAULT, name);
        if (function)
            *(uintptr_t *)(program->l_addr + relocation->r_offset) = function;
    }
}
