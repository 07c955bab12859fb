"""PgBouncer in transaction mode, in front of one of the tests' servers."""

from contextlib import contextmanager

from worker.local import account
from worker.local.ports import HOST, free_port
from worker.local.process import ChildProcess

POOL_SIZE = 2


@contextmanager
def pgbouncer(program, directory, postgres, user, password):
    """Yields its port."""
    port, users, config = free_port(), directory / "users.txt", directory / "pgbouncer.ini"
    users.write_text(f'"{user}" "{password}"\n')
    settings = {
        "listen_addr": HOST,
        "listen_port": port,
        "unix_socket_dir": "",
        "auth_type": "scram-sha-256",
        "auth_file": users,
        "pool_mode": "transaction",
        "default_pool_size": POOL_SIZE,
        "server_round_robin": 1,  # so that a client's next transaction is on another connection
    }
    if account.is_root():
        settings["user"] = (
            "nobody"  # it refuses to stay root, and changes once it has read its files
        )
    lines = ["[databases]", f"* = host={HOST} port={postgres.port}", "[pgbouncer]"]
    config.write_text("\n".join(lines + [f"{k} = {v}" for k, v in settings.items()]) + "\n")
    process = ChildProcess("PgBouncer", [program, config], directory / "pgbouncer.log")
    try:
        process.start()
        process.wait_until(lambda: "process up" in process.output())
        yield port
    finally:
        process.kill()
