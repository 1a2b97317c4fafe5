"""The server's process: one socket, the application, and the work done beside it."""

from __future__ import annotations

import ipaddress
import signal
from contextlib import suppress

import uvicorn

from nightfold import settings, workers
from nightfold.api.app import build_app
from nightfold.ledger import open_ledger
from nightfold.web.listening import listen

GRACE = 10  # seconds for which requests may finish after a signal to stop


class Server:
    """Listens from the moment it is made, so a client may connect before `run` is called."""

    def __init__(self, host: str, port: int) -> None:
        self._ledger = open_ledger()
        self._app = build_app(self._ledger, settings.load().server)
        self._socket = listen(host, port, hint="Choose another --port or --host.")
        host, port = self._socket.getsockname()[:2]
        self.address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        self.is_private = ipaddress.ip_address(host).is_loopback

    def run(self) -> None:
        """Answer until interrupted or terminated."""
        config = uvicorn.Config(
            self._app,
            log_level="warning",
            access_log=False,  # the review page's address holds a token
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=GRACE,
        )
        # Uvicorn raises the signal again when it is done, which would skip the way out of `with`.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), workers.background(self._ledger) as wake:
            self._app.state.wake_workers = wake
            uvicorn.Server(config).run([self._socket])
