// Preloaded, this makes the first and last step of a save take up to 30 ms, as on an SD card.
// On a tmpfs, a save is over too soon for a race or a kill to fall into it.
#include <fcntl.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

static void dawdle(void) {
  unsigned short dice = 0;
  if (getrandom(&dice, sizeof dice, 0) > 0) usleep(dice % 30000);
}

int unlink(const char *path) {
  dawdle();
  return unlinkat(AT_FDCWD, path, 0);
}

int rename(const char *from, const char *to) {
  dawdle();
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
