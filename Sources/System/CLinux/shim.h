// What Swift's Glibc module leaves out. Declared by hand, since _GNU_SOURCE here would make
// `environ` ambiguous.
#include <link.h>
#include <spawn.h>
#include <sys/signalfd.h>

int pipe2(int descriptors[2], int flags);
int posix_spawn_file_actions_addclosefrom_np(posix_spawn_file_actions_t *actions, int first);

struct loaded_object {
  ElfW(Addr) base;
  const char *name;
  const ElfW(Phdr) *segments;
  ElfW(Half) count;
};
int dl_iterate_phdr(int (*visit)(struct loaded_object *object, size_t size, void *data), void *data);
