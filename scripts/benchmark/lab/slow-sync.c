// Preloaded into a server: each fsync and fdatasync first sleeps for the microseconds that the file
// named by SYNC_DELAY_FILE holds at that moment.

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static void delay(void) {
  const char *path = getenv("SYNC_DELAY_FILE");
  int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return;
  char text[16] = {0};
  long microseconds = read(file, text, sizeof text - 1) > 0 ? atol(text) : 0;
  close(file);
  struct timespec left = {microseconds / 1000000, microseconds % 1000000 * 1000};
  while (microseconds > 0 && nanosleep(&left, &left) < 0 && errno == EINTR) {}
}

int fsync(int file) {
  delay();
  return syscall(SYS_fsync, file);
}

int fdatasync(int file) {
  delay();
  return syscall(SYS_fdatasync, file);
}
