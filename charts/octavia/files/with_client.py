"""with_client.py COMMAND...: runs it with the amphorae's client certificate and its key in one file, as Octavia wants them."""

import os
import sys
from pathlib import Path

folder, joined = Path("/etc/windlass/client"), Path("/tmp/client.pem")
joined.touch(mode=0o600)
joined.write_bytes((folder / "tls.key").read_bytes() + (folder / "tls.crt").read_bytes())
os.execvp(sys.argv[1], sys.argv[1:])
