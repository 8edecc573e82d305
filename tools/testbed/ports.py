"""Ports on loopback for servers that start later."""

import socket
import sys

# Open until this process ends, since a server may be killed and started again on its port.
_holders: list[socket.socket] = []


def reserve_port() -> int:
    """Find a free port, and keep Linux from giving it to a test that runs beside this one."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
    holder.bind(("127.0.0.1", 0))
    port: int = holder.getsockname()[1]
    # Elsewhere the server couldn't bind beside the holder.
    if sys.platform == "linux":
        _holders.append(holder)
    else:
        holder.close()
    return port
