// The least that libmosquitto allows: print one retained message, avoiding the TCP stall.
// Usage: minimal_client PORT TOPIC
#include <mosquitto.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>

static void subscribe(struct mosquitto *client, void *topic, int reason) {
  mosquitto_subscribe(client, NULL, topic, 0);
}

static void print(struct mosquitto *client, void *topic, const struct mosquitto_message *message) {
  printf("%.*s\n", message->payloadlen, (const char *)message->payload);
  exit(0);
}

int main(int count, char **arguments) {
  if (count != 3) return 2;
  mosquitto_lib_init();
  struct mosquitto *client = mosquitto_new(NULL, true, arguments[2]);
  mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1);
  mosquitto_connect_callback_set(client, subscribe);
  mosquitto_message_callback_set(client, print);
  if (mosquitto_connect(client, "127.0.0.1", atoi(arguments[1]), 30)) return 1;
  const int on = 1;
  do setsockopt(mosquitto_socket(client), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
  while (mosquitto_loop(client, 1000, 1) == MOSQ_ERR_SUCCESS);
  return 1;
}
