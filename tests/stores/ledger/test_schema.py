import difflib
import subprocess
from importlib.resources import files


def dump_schema(postgres, url):
    """Without `\\restrict` lines, in which pg_dump puts a new random key every time."""
    text = subprocess.check_output([postgres.program("pg_dump"), "--schema-only", url], text=True)
    return [line for line in text.splitlines() if not line.startswith("\\")]


async def test_the_schema_file_describes_what_the_migrations_make(postgres, database, database_url):
    migrated = dump_schema(postgres, database_url)
    assert "CREATE TABLE public.verdicts (" in migrated

    name = "described_by_schema_file"
    postgres.create_database(name)
    try:
        psql = [postgres.program("psql"), "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"]
        schema = b"SET search_path = public, pg_temp;\n"
        schema += (files("worker.stores.postgres") / "schema.sql").read_bytes()
        subprocess.run([*psql, "--file=-", postgres.url(name)], input=schema, check=True)
        described = dump_schema(postgres, postgres.url(name))
    finally:
        postgres.drop_database(name)
    changes = "\n".join(difflib.unified_diff(described, migrated, lineterm=""))
    assert not changes, (
        f"worker/stores/postgres/schema.sql differs (+ is from the migrations):\n{changes}"
    )
