"""Waits until no stack is in progress, or for the seconds given.

It runs in the new release's image on the old schema, and so uses none of Heat's code.
"""

import sys
import time

import sqlalchemy
from oslo_config import cfg

IN_PROGRESS = sqlalchemy.text("SELECT id FROM stack WHERE status = 'IN_PROGRESS' AND deleted_at IS NULL")


def in_progress(database: sqlalchemy.Engine) -> list[str]:
    with database.connect() as connection:
        return list(connection.scalars(IN_PROGRESS))


def main(seconds: int) -> None:
    cfg.CONF.register_opt(cfg.StrOpt("connection", secret=True), "database")
    cfg.CONF([], project="heat")
    database = sqlalchemy.create_engine(cfg.CONF.database.connection, pool_pre_ping=True)
    deadline = time.monotonic() + seconds
    while (stacks := in_progress(database)) and time.monotonic() < deadline:
        print(f"stacks in progress: {len(stacks)}", flush=True)
        time.sleep(3)
    # One that waits for a signal cannot finish while the APIs are down, so this is no reason to keep them down.
    print(f"going on with these stacks in progress: {', '.join(stacks)}" if stacks else "no stack is in progress")


main(int(sys.argv[1]))
