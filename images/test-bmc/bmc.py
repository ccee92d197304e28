"""A BMC whose machine the scenario switches. The user is admin, and the password is in BMC_PASSWORD.

A request to power off only creates the file REQUEST. The BMC reports the power as off while the file OFF exists.
"""

import os
from pathlib import Path

from pyghmi.ipmi.bmc import Bmc

REQUEST = Path("/tmp/power-off-requested")
OFF = Path("/tmp/off")


class Machine(Bmc):
    def get_power_state(self) -> str:
        return "off" if OFF.exists() else "on"

    def power_off(self) -> None:
        REQUEST.touch()


Machine({"admin": os.environ["BMC_PASSWORD"]}, port=6230).listen()
