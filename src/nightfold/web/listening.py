"""The socket of a server, be it a team's or the review page's."""

from __future__ import annotations

import socket

from nightfold.errors import Unavailable


def listen(host: str, port: int, *, hint: str) -> socket.socket:
    """Return a socket that accepts connections already. `hint` is for when there can be none."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise Unavailable(f"Cannot listen on port {port} of {host}.", hint=hint) from error
    # Connections inherit it. Without it, each answer on a kept connection waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
