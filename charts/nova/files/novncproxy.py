"""nova-novncproxy, which forks for each connection. From Python 3.14 on that is no longer the default."""

from nova.cmd import novncproxy  # Chooses the kind of threads, which must come before the other imports.

import multiprocessing

multiprocessing.set_start_method("fork", force=True)
novncproxy.main()
