"""What designate-manage does not do, or not safely, in every release. Usage: update-pool | clean-services"""

import designate.cmd  # noqa: F401  Chooses the kind of threads, which must come before the other imports.

import datetime
import sys

from designate import objects, utils
from designate.manage.pool import PoolCommands
from designate.storage import sql
from designate.storage.sqlalchemy import tables
from oslo_config import cfg
from oslo_log import log
from oslo_utils import timeutils


class Pools(PoolCommands):
    def _update_zones(self, pool: objects.Pool) -> None:
        """Left out: it would give every zone the pool's primaries, and so cut each secondary zone off from its own."""


def update_pool() -> None:
    Pools().update("/etc/windlass/pools/pools.yaml", delete=False)


def clean_services() -> None:
    """A pod that was only late makes its record again with its next heartbeat."""
    silence = datetime.timedelta(seconds=3 * cfg.CONF.heartbeat_emitter.heartbeat_interval)
    records = tables.service_status
    with sql.get_write_session() as session:
        removed = session.execute(records.delete().where(records.c.heartbeated_at < timeutils.utcnow() - silence))
        print(f"service records removed: {removed.rowcount}")


utils.read_config("designate", sys.argv[:1])
log.setup(cfg.CONF, "designate")
{"update-pool": update_pool, "clean-services": clean_services}[sys.argv[1]]()
