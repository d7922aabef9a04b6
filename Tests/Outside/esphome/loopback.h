#pragma once

#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

// The firmware would listen on every address. This keeps it on loopback, at the port in $PORT.
extern "C" int bind(int socket, const sockaddr *, socklen_t) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  address.sin_port = htons(atoi(getenv("PORT")));
  return syscall(SYS_bind, socket, &address, sizeof address);
}

inline void say(const char *word) { dprintf(STDOUT_FILENO, "got %s\n", word); }
