"""Runs ironic-status, which must check the old schema but would read the nodes with the new release's columns."""

import importlib.metadata
import os
import sys
import types
from collections.abc import Sequence
from typing import Any

# The module's name depends on the release.
main = importlib.metadata.entry_points(group="console_scripts")["ironic-status"].load()
status = sys.modules[main.__module__]


def nodes() -> Sequence[Any]:
    with status.enginefacade.reader.get_engine().connect() as connection:
        return connection.exec_driver_sql("SELECT * FROM nodes").all()


# The check loads the boot interfaces, which write to these folders.
for folder in ("http", "tftp"):
    os.makedirs(f"/var/lib/ironic/{folder}", exist_ok=True)
status.db_api = types.SimpleNamespace(get_instance=lambda: types.SimpleNamespace(get_node_list=nodes))
sys.exit(main())
