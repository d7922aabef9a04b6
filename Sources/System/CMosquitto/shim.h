#include <mosquitto.h>
// From 2.1, mosquitto.h includes this, and including it again is a warning.
#if LIBMOSQUITTO_VERSION_NUMBER < 2001000
#include <mqtt_protocol.h>
#endif
