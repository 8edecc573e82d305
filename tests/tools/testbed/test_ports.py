import socket
import sys

import pytest

from tools.testbed.ports import reserve_port


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a port be held")
def test_a_reserved_port_goes_to_its_server_and_to_no_other():
    reserved = [reserve_port() for _ in range(20)]
    given = set()
    for _ in range(10_000):
        with socket.create_server(("127.0.0.1", 0)) as other:
            given.add(other.getsockname()[1])
    assert given.isdisjoint(reserved)
    with socket.create_server(("127.0.0.1", reserved[0])) as server:
        socket.create_connection(server.getsockname()).close()
