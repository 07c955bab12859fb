"""A broker with a listener of each kind, which denies whatever no ACL allows."""

import re
import secrets
from pathlib import Path

from confluent_kafka import admin

from tests.harness.kafka_client import KafkaClient
from tests.managed.certificates import LOCALHOST, Authority
from worker.local.kafka import Kafka

PAGE = Path(__file__).parents[2] / "docs" / "managed-services.md"
PASSWORD = f"hush{secrets.token_hex(8)}"
USERS = ("worker", "migrate", "wallet", "stranger")

_LISTENERS = {"BOTH": "SASL_SSL", "SASL": "SASL_PLAINTEXT", "MUTUAL": "SSL", "MISNAMED": "SSL"}
_MODULES = "org.apache.kafka.common.security"
_PLAIN_USERS = " ".join(f'user_{user}="{PASSWORD}"' for user in USERS)
_SETTINGS = {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    # Whoever uses the plaintext listener: the broker itself, and the tests' own hands.
    "super.users": "User:ANONYMOUS",
    "ssl.keystore.type": "PEM",
    "ssl.keystore.location": "../broker.pem",
    "ssl.truststore.type": "PEM",
    "ssl.truststore.location": "../ca.pem",
    "ssl.principal.mapping.rules": "RULE:^CN=(.*)$/$1/,DEFAULT",
    "listener.name.mutual.ssl.client.auth": "required",
    "listener.name.misnamed.ssl.keystore.location": "../localhost.pem",
    "listener.name.both.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
    "listener.name.sasl.sasl.enabled.mechanisms": "SCRAM-SHA-256",
    "listener.name.both.plain.sasl.jaas.config": (
        f"{_MODULES}.plain.PlainLoginModule required {_PLAIN_USERS};"
    ),
    **{
        f"listener.name.{name}.sasl.jaas.config": f"{_MODULES}.scram.ScramLoginModule required;"
        for name in ("both.scram-sha-256", "both.scram-sha-512", "sasl.scram-sha-256")
    },
}
_RESOURCES = {"topic": "TOPIC", "group": "GROUP", "transactional id": "TRANSACTIONAL_ID"}


class SecuredKafka(Kafka):
    def __init__(self, directory):
        self.authority = Authority("brokers")
        (directory / "ca.pem").write_text(self.authority.pem)
        (directory / "broker.pem").write_text("".join(self.authority.issue("broker")))
        (directory / "localhost.pem").write_text("".join(self.authority.issue("broker", LOCALHOST)))
        super().__init__(directory, overrides=_SETTINGS, listeners=_LISTENERS)
        self.address = self.nodes[0].listener_address

    def start(self):
        super().start()
        self._admin = KafkaClient(self.bootstrap).admin
        for mechanism in (admin.ScramMechanism.SCRAM_SHA_256, admin.ScramMechanism.SCRAM_SHA_512):
            info = admin.ScramCredentialInfo(mechanism, 4096)
            logins = [admin.UserScramCredentialUpsertion(u, info, PASSWORD.encode()) for u in USERS]
            _finish(self._admin.alter_user_scram_credentials(logins))
        self.allow(documented_acls())

    def login(self, user):
        """The settings for it."""
        return {
            "kafka": self.address("BOTH"),
            "kafka_security": "SASL_SSL",
            "kafka_sasl_mechanism": "scram-sha-512",
            "kafka_username": user,
            "kafka_password": PASSWORD,
            "kafka_ca": self.authority.pem,
        }

    def client(self, user):
        options = {"security.protocol": "sasl_ssl", "ssl.ca.pem": self.authority.pem}
        login = {"sasl.mechanism": "PLAIN", "sasl.username": user, "sasl.password": PASSWORD}
        return KafkaClient(self.address("BOTH"), **options, **login)

    def allow(self, acls):
        _finish(self._admin.create_acls([admin.AclBinding(*_fields(*acl)) for acl in acls]))

    def revoke(self, acls):
        _finish(self._admin.delete_acls([admin.AclBindingFilter(*_fields(*acl)) for acl in acls]))


def documented_acls():
    """(user, resource, name, operation), with a * after a name that is a prefix."""
    row = r"^\| (worker|migrate|wallet) \| (.+) \| (.+) \| (.+) \|$"
    return [
        (user, resource, name + "*" * names.startswith("prefix"), operation)
        for user, resource, names, operations in re.findall(row, PAGE.read_text(), re.MULTILINE)
        for name in re.findall(r"`(.+?)`", names)
        for operation in operations.split(", ")
    ]


def documented_acls_of(name):
    """The same for a named installation."""
    page = (PAGE.parent / "security.md").read_text().replace("\\\n", "")
    commands = re.findall(r"^ *allow User:(\S+) (.+)$", page, re.MULTILINE)
    return [
        (
            login.replace("acme", name),
            resource.replace("-", " "),
            each.replace("acme", name) + "*" * ("--resource-pattern-type prefixed" in options),
            operation,
        )
        for login, options in commands
        for resource, each in re.findall(r"--(topic|group|transactional-id) (\S+)", options)
        for operation in re.findall(r"--operation (\w+)", options)
    ]


def _fields(user, resource, name, operation):
    pattern = "PREFIXED" if name.endswith("*") else "LITERAL"
    operation = operation.replace("Configs", "_Configs").upper()
    return _RESOURCES[resource], name.rstrip("*"), pattern, f"User:{user}", "*", operation, "ALLOW"


def _finish(futures):
    for future in futures.values():
        future.result()
