/* Finds the files of a build by its id: in the folders of --symbols, and in debuginfod's cache. */
#ifndef STINT_NAMES_BUILDS_H
#define STINT_NAMES_BUILDS_H

#include <stint/profile/stacks.h>
#include <stint/symbols/files.h>

/* Takes in every ELF file under the folder, for all later searches. False after a message. */
bool add_symbol_folder(const char *folder);
bool has_symbol_folders(void);

typedef bool elf_test(const stinti_elf *elf);

/* The first file of this build that passes, or an empty one: the module's own, its installed debug file, and
 * then those above. `found` gets its path. `status` is that of the module's own. */
stinti_elf find_build(stinti_stacks_module module, elf_test *passes, char found[STINTI_OS_PATH_SIZE],
                      stinti_file_status *status);

#endif
