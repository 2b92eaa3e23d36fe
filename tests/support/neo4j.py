"""A real Neo4j of our own, from its published jars, on a free loopback port."""

import secrets
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import neo4j

JARS = Path(__file__).parents[2] / ".cache" / "neo4j"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(home, memory="1g"):
    """Yields the address and the password."""
    if not (JARS / "complete").exists():
        pom = Path(__file__).with_name("pom.xml")
        subprocess.run(
            ["mvn", "-q", "-B", "-f", pom, "dependency:copy-dependencies", f"-DoutputDirectory={JARS}"], check=True
        )
        (JARS / "complete").touch()
    port, password = free_port(), secrets.token_hex(8)
    settings = {
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": f"127.0.0.1:{port}",
        "server.http.enabled": "false",
        "server.memory.pagecache.size": memory,
        "dbms.security.auth_enabled": "true",
        "dbms.security.auth_max_failed_attempts": 0,
        "dbms.usage_report.enabled": "false",
        "db.tx_log.preallocate": "false",
    }
    (home / "neo4j.conf").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    main = ["org.neo4j.server.CommunityEntryPoint", f"--home-dir={home}", f"--config-dir={home}"]
    with (home / "log").open("w") as log:
        server = subprocess.Popen(
            ["java", f"-Xmx{memory}", "-XX:+UseParallelGC", "-cp", f"{JARS}/*", *main], stdout=log, stderr=log
        )
    try:
        deadline = time.monotonic() + 300
        while "Started." not in (said := "".join(path.read_text() for path in home.glob("logs/neo4j.log"))):
            assert server.poll() is None and time.monotonic() < deadline, said + (home / "log").read_text()
            time.sleep(0.3)
        with neo4j.GraphDatabase.driver(f"bolt://127.0.0.1:{port}", auth=("neo4j", "neo4j")) as driver:
            driver.execute_query(
                "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new", new=password, database_="system"
            )
        yield f"bolt://127.0.0.1:{port}", password
    finally:
        server.kill()
        server.wait()
