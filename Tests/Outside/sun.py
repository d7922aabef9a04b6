"""Prints astral's sunrises and sunsets: latitude, longitude, noon, event, and a time or `none`."""

from datetime import UTC, datetime, timedelta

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


def is_up(place: Observer, time: datetime) -> bool:
    return sun.elevation(place, time, with_refraction=False) > -0.833


def crossing(place: Observer, noon: datetime, way: SunDirection) -> str:
    """astral goes by the day in UTC, so the one within half a day of this noon is picked."""
    for shift in 0, -1, 1:
        date = (noon + timedelta(days=shift)).date()
        try:
            # The almanacs' horizon. astral's own sunrise has 0.04 degrees less refraction.
            time = sun.time_at_elevation(place, -0.833, date, way, with_refraction=False)
        except ValueError:
            continue
        hours = (time - noon) / timedelta(hours=1) * (-1 if way == SunDirection.RISING else 1)
        if -0.5 < hours < 12.5:
            return str(time.timestamp())
    # Its first guess fails next to a polar day, so the sun's height is followed too.
    step = timedelta(minutes=-10 if way == SunDirection.RISING else 10)
    for count in range(73):
        start = noon + count * step
        if is_up(place, start) and not is_up(place, start + step):
            times = (start + step * part / 60 for part in range(61))
            return str(next(time for time in times if not is_up(place, time)).timestamp())
    return "none"


for latitude, longitude in PLACES:
    for day in range(0, 365, 5):
        noon = datetime(2027, 1, 1, 12, tzinfo=UTC) + timedelta(days=day, hours=-longitude / 15)
        for name, way in ("sunrise", SunDirection.RISING), ("sunset", SunDirection.SETTING):
            time = crossing(Observer(latitude, longitude), noon, way)
            print(latitude, longitude, noon.timestamp(), name, time)
