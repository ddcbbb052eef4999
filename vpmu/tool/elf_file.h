/* The segments, symbols and relocations of an ELF file. Valgrind's own reader takes in all
 * debugging information too, which would be most of a short program's time. */
#ifndef VPMU_ELF_FILE_H
#define VPMU_ELF_FILE_H

#include <linux/elf.h>

#include "core.h"

/* What cannot be read is empty. */
struct elf_file {
    int fd;
    Elf64_Phdr *segments;
    Elf64_Shdr *sections;
    uint32_t segment_count, section_count;
};

struct elf_symbols {
    Elf64_Sym *of;
    char *names;
    uint64_t count, name_bytes;
};

struct elf_file elf_open(const char *path);

/* The segments stay. */
void elf_close(struct elf_file *file);

/* Where the code at that offset of the file was linked. False if no code is there. */
bool elf_code_address(const Elf64_Phdr *segments, uint32_t count, uint64_t offset,
                      uint64_t *address);

/* The caller frees what these allocate. */
struct elf_symbols elf_read_symbols(const struct elf_file *file, const Elf64_Shdr *section);
Elf64_Rela *elf_read_relocations(const struct elf_file *file, const Elf64_Shdr *section);

const char *elf_symbol_name(const struct elf_symbols *symbols, uint64_t index);

#endif
