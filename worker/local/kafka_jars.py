"""Apache Kafka's own jars: those under KAFKA_HOME, else fetched by Maven."""

import math
import os
import pwd
from pathlib import Path

from worker.local.cache import CannotFetchError, cache_directory, fetch_once, is_complete
from worker.local.java_trust import trust_options
from worker.local.process import ChildProcess, ProcessError
from worker.local.programs import find_program

KAFKA_VERSION = "4.4.0"

_REMEDY = "set KAFKA_HOME to an unpacked Apache Kafka 4.x release"

# Kafka's artifact brings Log4j but not the bridge to it, without which the broker logs nothing.
_POM = f"""\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>fairsettle</groupId>
  <artifactId>local-kafka</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-slf4j-impl</artifactId>
      <version>2.25.5</version>
    </dependency>
  </dependencies>
</project>
"""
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
        _fetch(target)
    return target / "libs"


def _fetch(target: Path) -> None:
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
        (target / "pom.xml").write_text(_POM)
        if java.is_relative_to(cache_directory()):
            env["MAVEN_OPTS"] = " ".join([*trust_options(target), env.get("MAVEN_OPTS", "")])
        ChildProcess("Maven", command, log, env=env, cwd=target).run(timeout_seconds=math.inf)

    try:
        fetch_once(target, f"Kafka {KAFKA_VERSION} with Maven", fill)
    except (ProcessError, OSError) as error:
        raise CannotFetchError("Kafka", error, _REMEDY) from error


def _has_writable_home() -> bool:
    """Java takes the home folder from the account and not from HOME, and some have none."""
    try:
        return os.access(pwd.getpwuid(os.getuid()).pw_dir, os.W_OK)
    except KeyError:
        return False
