"""Gets one bearer token for Kafka: from an OAuth endpoint, a file or AWS's signer. These block.

No error quotes what an endpoint, a file or AWS's library said, since that could hold a secret.
"""

import base64
import contextlib
import http.client
import json
import re
import ssl
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus, urlencode, urlsplit

from aiokafka.errors import KafkaError

from worker.settings.logins import AwsIam, GivenToken, OAuthClient
from worker.settings.security import trusting

_ENDPOINT_SECONDS = 5
_LONGEST_ANSWER_BYTES = 2**20
# For a token with no stated expiry, and for AWS's, whose credentials can expire before it does.
_ASSUMED_LIFE_SECONDS = 300
_BEARER_TOKEN = re.compile(r"[A-Za-z0-9._~+/-]+=*")  # RFC 6750
_CHECK_THE_URL = "check FAIRSETTLE_KAFKA_OAUTH_URL"
_CHECK_THE_CLIENT = (
    "check FAIRSETTLE_KAFKA_OAUTH_CLIENT_ID and FAIRSETTLE_KAFKA_OAUTH_CLIENT_SECRET"
)
_MENDS = {  # for the errors of RFC 6749
    "invalid_client": _CHECK_THE_CLIENT,
    "invalid_grant": _CHECK_THE_CLIENT,
    "invalid_scope": "check FAIRSETTLE_KAFKA_OAUTH_SCOPE",
    "invalid_request": f"{_CHECK_THE_URL} and FAIRSETTLE_KAFKA_OAUTH_SCOPE",
    "unauthorized_client": f"{_CHECK_THE_CLIENT}, and allow it the client_credentials grant",
    "unsupported_grant_type": "allow this client the client_credentials grant",
}


class NoTokenError(KafkaError):  # type: ignore[misc]
    """No token could be had. It is a KafkaError, so that aiokafka retries the connection."""

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True)
class Token:
    text: str = field(repr=False)
    life_seconds: float


def read_given(given: GivenToken) -> str:
    where = "the file in FAIRSETTLE_KAFKA_OAUTH_TOKEN_FILE"
    try:
        text = Path(given.path).read_text("utf-8-sig", "replace") if given.path else given.token
    except OSError as error:
        raise NoTokenError(f"cannot read {where}: {error.strerror}") from None
    if not _BEARER_TOKEN.fullmatch(token := text.strip().removeprefix("Bearer ")):
        where = where if given.path else "FAIRSETTLE_KAFKA_OAUTH_TOKEN"
        raise NoTokenError(f"{where} holds no token; put the access token there, and nothing else")
    return token


def request_token(client: OAuthClient) -> Token:
    endpoint = f"the token endpoint at {urlsplit(client.url).netloc}"
    try:
        status, answer = _post(client)
    except ssl.SSLCertVerificationError as error:
        raise NoTokenError(
            f"the certificate of {endpoint} is not trusted ({error.verify_message}); "
            f"{_CHECK_THE_URL}, and set FAIRSETTLE_KAFKA_OAUTH_CA to the authority that signed it"
        ) from None
    except TimeoutError:
        raise NoTokenError(f"{endpoint} gave no answer in time; {_CHECK_THE_URL}") from None
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "strerror", None) or "it gave no HTTP answer"
        raise NoTokenError(f"cannot reach {endpoint}: {cause}; {_CHECK_THE_URL}") from None

    if (code := str(answer.get("error"))) in _MENDS:
        raise NoTokenError(f"{endpoint} refused the request ({code}); {_MENDS[code]}")
    if status != 200:
        mend = _CHECK_THE_CLIENT if status in (401, 403) else f"{_CHECK_THE_URL} and that service"
        raise NoTokenError(f"{endpoint} answered HTTP {status}; {mend}")
    token = answer.get("access_token")
    if not (isinstance(token, str) and _BEARER_TOKEN.fullmatch(token)):
        raise NoTokenError(f"{endpoint} answered with no access_token; {_CHECK_THE_URL}")
    return Token(token, _life_seconds(token, answer))


def sign_for_msk(iam: AwsIam) -> Token:
    from aws_msk_iam_sasl_signer import MSKAuthTokenProvider

    try:
        token, _ = MSKAuthTokenProvider.generate_auth_token(iam.region)
    except Exception as error:
        # The signer trips over the None that stands for no credentials.
        cause = "none were found" if isinstance(error, AttributeError) else type(error).__name__
        raise NoTokenError(
            f"cannot get AWS credentials ({cause}); give this process an IAM role, or set "
            "AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        ) from None
    return Token(token, _ASSUMED_LIFE_SECONDS)


def _post(client: OAuthClient) -> tuple[int, dict[str, Any]]:
    """Posts the token request. It follows no redirect, so the secret goes to no other host."""
    url = urlsplit(client.url)
    connection = (
        http.client.HTTPSConnection(
            url.netloc, timeout=_ENDPOINT_SECONDS, context=trusting(client.ca, "KAFKA_OAUTH_CA")
        )
        if url.scheme == "https"
        else http.client.HTTPConnection(url.netloc, timeout=_ENDPOINT_SECONDS)
    )
    login = f"{quote_plus(client.client_id)}:{quote_plus(client.secret)}"
    form = {"grant_type": "client_credentials"} | ({"scope": client.scope} if client.scope else {})
    headers = {
        "Authorization": f"Basic {base64.b64encode(login.encode()).decode()}",
        "Content-Type": "application/x-www-form-urlencoded",
        "Accept": "application/json",
        "User-Agent": "fairsettle",
    }
    with contextlib.closing(connection):
        target = (url.path or "/") + (f"?{url.query}" if url.query else "")
        connection.request("POST", target, urlencode(form), headers)
        response = connection.getresponse()
        return response.status, _json_object(response.read(_LONGEST_ANSWER_BYTES))


def _life_seconds(token: str, answer: dict[str, Any]) -> float:
    """The token's lifetime. It prefers `expires_in`, since a JWT's `exp` relies on our clock."""
    with contextlib.suppress(LookupError, TypeError, ValueError, OverflowError):
        return int(answer["expires_in"])
    with contextlib.suppress(LookupError, TypeError, ValueError, OverflowError):
        claims = _json_object(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        return int(claims["exp"]) - time.time()
    return _ASSUMED_LIFE_SECONDS


def _json_object(text: bytes) -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        if isinstance(value := json.loads(text), dict):
            return value
    return {}
