// Preloaded into a program, it writes a byte to the pipe $SYNCS for each wait for the disk.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int counted(long call, int file) {
  int pipe = open(getenv("SYNCS"), O_WRONLY | O_CLOEXEC);
  if (write(pipe, "x", 1) != 1) abort();
  close(pipe);
  return (int)syscall(call, file);
}

int fsync(int file) { return counted(SYS_fsync, file); }
int fdatasync(int file) { return counted(SYS_fdatasync, file); }
