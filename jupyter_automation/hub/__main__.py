"""`python -m jupyter_automation.hub OPTIONS`, as `configure` has the hub run it."""

import asyncio
import json
import os
import sys
from contextlib import suppress
from urllib.parse import urlsplit

from tornado.netutil import bind_sockets

options = json.loads(sys.argv[1])
address = urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"])
# Before the slow imports. JupyterHub 5 exits if it is refused for 10 s, but waits for an answer.
sockets = bind_sockets(address.port or 80, options.pop("listen_ip") or address.hostname)

from .service import serve  # noqa: E402

with suppress(KeyboardInterrupt):
    asyncio.run(serve(sockets, **options))
