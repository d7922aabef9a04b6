"""Prints astral's sunrises and sunsets: latitude, longitude, noon, event, and a time or `none`."""

from datetime import UTC, datetime, timedelta, timezone

from astral import Observer, SunDirection, sun

PLACES = [
    (0.0, 0.0),
    (51.5, -0.1),
    (40.7, -74.0),
    (-33.9, 151.2),
    (21.3, -157.9),
    (-36.8, 174.8),
    (60.2, 24.9),
    (69.6, 19.0),
    (78.2, 15.6),
    (-77.8, 166.7),
]

for latitude, longitude in PLACES:
    zone = timezone(timedelta(hours=longitude / 15))
    for day in range(0, 365, 5):
        noon = datetime(2027, 1, 1, 12, tzinfo=UTC) + timedelta(days=day, hours=-longitude / 15)
        for name, way in ("sunrise", SunDirection.RISING), ("sunset", SunDirection.SETTING):
            try:
                date = noon.astimezone(zone).date()
                # The almanacs' horizon. astral's own sunrise has 0.04 degrees less refraction.
                time = sun.time_at_elevation(
                    Observer(latitude, longitude), -0.833, date, way, zone, with_refraction=False
                )
                print(latitude, longitude, noon.timestamp(), name, time.timestamp())
            except ValueError:
                print(latitude, longitude, noon.timestamp(), name, "none")
