"""Time zones: what their names stand for, and the clock that a column of time stamps keeps."""

import datetime
import zoneinfo

import numpy as np

from regreport.data.table import Offsets
from regreport.stats.arrays import Floats

# Hours ahead of UTC. Of the names with several meanings, CST is America's, BST Britain's and IST India's.
ABBREVIATIONS = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2},
    **{"EET": 2, "EEST": 3, "MSK": 3, "WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "PKT": 5, "IST": 5.5, "WIB": 7},
    **{"SGT": 8, "HKT": 8, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11},
    **{"NZST": 12, "NZDT": 13, "BRT": -3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6},
    **{"PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10},
}
SEVERAL_MEANINGS = ("BST", "CST", "IST")


def seconds_ahead(place: str, clock_seconds: Floats) -> Floats:
    """How far ahead of UTC a zone such as Europe/Berlin is, when its clocks show these times since 1970."""
    zone, epoch = zoneinfo.ZoneInfo(place), datetime.datetime(1970, 1, 1)
    offsets = (zone.utcoffset(epoch + datetime.timedelta(seconds=seconds)) for seconds in clock_seconds.tolist())
    return np.array([offset.total_seconds() if offset else 0.0 for offset in offsets])


class OwnZone:
    """Learns a column's offsets from UTC. A column that mixes the zones of several places has none of its own."""

    def __init__(self) -> None:
        self.is_given = self.is_mixed = False
        self._instants = self._ahead = np.empty(0)

    def learn(self, instants: Floats, ahead: Floats) -> None:
        """Both are in days. Of each day's run of one offset, only the two ends are kept."""
        present = ~np.isnan(instants)
        if self.is_mixed or not present.any():
            return
        self.is_given = True
        instants, ahead = np.append(self._instants, instants[present]), np.append(self._ahead, ahead[present])
        order = np.argsort(instants, kind="stable")
        instants, ahead = instants[order], np.round(ahead[order] * 86_400) / 86_400
        changes = np.diff(ahead) != 0
        self.is_mixed = bool((np.diff(instants[1:][changes]) < 1).any())  # no place resets its clocks twice a day
        breaks = changes | (np.diff(np.floor(instants)) != 0)
        ends = np.append(True, breaks) | np.append(breaks, True)
        self._instants, self._ahead = instants[ends], ahead[ends]

    def offsets(self) -> Offsets:
        if self.is_mixed or not len(self._ahead):
            return ()
        starts = np.append(True, np.diff(self._ahead) != 0)
        return tuple(zip(self._instants[starts].tolist(), self._ahead[starts].tolist(), strict=True))
