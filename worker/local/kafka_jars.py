"""Apache Kafka's own jars: those under KAFKA_HOME, else fetched by Maven."""

import math
import os
import pwd
from collections.abc import Sequence
from pathlib import Path

from worker.local.cache import CannotFetchError, cache_directory, fetch_once, is_complete
from worker.local.java_trust import trust_options
from worker.local.process import ChildProcess, ProcessError
from worker.local.programs import find_program

KAFKA_VERSION = "4.4.0"

_REMEDY = "set KAFKA_HOME to an unpacked Apache Kafka 4.x release"

_BROKER = (
    f"org.apache.kafka:kafka_2.13:{KAFKA_VERSION}",
    # Kafka's artifact brings Log4j but not the bridge to it, without which the broker logs nothing.
    "org.apache.logging.log4j:log4j-slf4j-impl:2.25.5",
)
_POM = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>fairsettle</groupId>
  <artifactId>local-kafka</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
{}  </dependencies>
</project>
"""
_DEPENDENCY = """\
    <dependency>
      <groupId>{}</groupId>
      <artifactId>{}</artifactId>
      <version>{}</version>
    </dependency>
"""
_BUNDLE = _DEPENDENCY.replace(
    "    </dependency>",
    """\
      <type>{}</type>
      <classifier>{}</classifier>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>""",
)
_COPY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"


def find_kafka_jars() -> Path:
    """The folder that holds the broker and everything it needs."""
    if home := os.environ.get("KAFKA_HOME"):
        jars = Path(home, "libs").resolve()
        if not any(jars.glob("kafka_2.*.jar")):
            raise CannotFetchError("Kafka", f"KAFKA_HOME is set but {jars} has no broker", _REMEDY)
        return jars
    target = cache_directory() / f"kafka-{KAFKA_VERSION}"
    if not is_complete(target):
        try:
            fetch_jars(target, f"Kafka {KAFKA_VERSION}", _BROKER)
        except (ProcessError, OSError) as error:
            raise CannotFetchError("Kafka", error, _REMEDY) from error
    return target / "libs"


def fetch_jars(target: Path, title: str, artifacts: Sequence[str]) -> None:
    """Has Maven put each `group:artifact:version`, and all it needs, in `target`'s `libs`.

    One that goes on with `:type:classifier` is a bundle, and comes alone.
    """
    # Maven would otherwise look for Java itself, and miss one that was fetched.
    java = find_program("java")
    env = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"}
    env["PATH"] = f"{java.parent}{os.pathsep}{env.get('PATH', os.defpath)}"
    if (java.resolve().parents[1] / "release").exists():
        env["JAVA_HOME"] = str(java.resolve().parents[1])

    # Without --update-snapshots Maven remembers a failed download for a day.
    flags = ["--batch-mode", "--strict-checksums", "--update-snapshots", "-DoutputDirectory=libs"]
    if not _has_writable_home():
        flags.append(f"-Dmaven.repo.local={target.parent / 'maven-repository'}")
    command = [str(find_program("mvn")), *flags, _COPY_GOAL]
    log = target.with_name(f"{target.name}.log")

    def fill() -> None:
        target.mkdir()
        dependencies = "".join(
            (_BUNDLE if each.count(":") > 2 else _DEPENDENCY).format(*each.split(":"))
            for each in artifacts
        )
        (target / "pom.xml").write_text(_POM.format(dependencies))
        if java.is_relative_to(cache_directory()):
            env["MAVEN_OPTS"] = " ".join([*trust_options(target), env.get("MAVEN_OPTS", "")])
        ChildProcess("Maven", command, log, env=env, cwd=target).run(timeout_seconds=math.inf)

    fetch_once(target, f"{title} with Maven", fill)


def _has_writable_home() -> bool:
    """Java takes the home folder from the account and not from HOME, and some have none."""
    try:
        return os.access(pwd.getpwuid(os.getuid()).pw_dir, os.W_OK)
    except KeyError:
        return False
