"""Stands in on a private bus for a desktop's notification area, and for a polkit that says yes."""

import json
import sys

import dbus
import dbus.service
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib

NOTIFICATIONS = "org.freedesktop.Notifications"
POLKIT = "org.freedesktop.PolicyKit1"


class Notifications(dbus.service.Object):
    @dbus.service.method(NOTIFICATIONS, out_signature="ssss")
    def GetServerInformation(self):
        return ("test", "test", "1", "1.2")

    @dbus.service.method(NOTIFICATIONS, in_signature="susssasa{sv}i", out_signature="u")
    def Notify(self, app, _replaces, _icon, summary, body, _actions, hints, _timeout):
        print(json.dumps([app, summary, body, int(hints["urgency"])]), flush=True)
        return 1


class Authority(dbus.service.Object):
    @dbus.service.method(POLKIT + ".Authority", out_signature="(bba{ss})")
    def CheckAuthorization(self, _subject, _action, _details, _flags, _cancellation):
        return (True, False, {})


bus = dbus.bus.BusConnection(sys.argv[1], mainloop=DBusGMainLoop())
Notifications(bus, "/org/freedesktop/Notifications")
Authority(bus, "/org/freedesktop/PolicyKit1/Authority")
bus.request_name(NOTIFICATIONS)
bus.request_name(POLKIT)
print("ready", file=sys.stderr, flush=True)
GLib.MainLoop().run()
