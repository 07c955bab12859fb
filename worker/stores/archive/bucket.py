"""An archive on S3. Its methods are those of `store.Medium`.

pyarrow's own client is not used. It sends checksum trailers, which many servers refuse, and it
uploads in parts, which a failure leaves behind. Here a file is one PUT: it lands whole or not at
all.
"""

import contextlib
import os
import ssl
from collections.abc import Iterator
from typing import IO, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.session import Session

from worker.stores.archive.deadlines import STEP_BYTES

_OPTIONS = ("region", "endpoint_override", "scheme", "tls_ca_file_path")
_UNFINISHED = ".partial"
_NOT_OFFERED = (403, 405, 501)


class Bucket:
    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self._name = parts.netloc
        self._prefix = f"{unquote(parts.path).strip('/')}/".lstrip("/")
        with as_os_errors():
            self._client = _connect(dict(parse_qsl(parts.query)))

    def paths(self) -> Iterator[list[str]]:
        with as_os_errors():
            for page in self._pages("list_objects_v2", self._prefix):
                keys = [each["Key"] for each in page.get("Contents", [])]
                yield [key.removeprefix(self._prefix) for key in keys if not key.endswith("/")]
            for upload in self._unfinished_uploads(self._prefix):
                yield [upload["Key"].removeprefix(self._prefix) + _UNFINISHED]

    def size(self, path: str) -> int:
        with as_os_errors():
            return int(self._client.head_object(**self._at(path))["ContentLength"])

    def read(self, path: str, span: range | None = None) -> Iterator[bytes]:
        part = {"Range": f"bytes={span.start}-{span.stop - 1}"} if span else {}
        with as_os_errors():
            body = self._client.get_object(**self._at(path), **part)["Body"]
            with contextlib.closing(body):
                yield from body.iter_chunks(STEP_BYTES)

    def write(self, path: str, data: IO[bytes]) -> Iterator[None]:
        with as_os_errors():
            self._client.put_object(**self._at(path), Body=data)
        yield

    def delete(self, path: str) -> None:
        with contextlib.suppress(FileNotFoundError), as_os_errors():
            if path.endswith(_UNFINISHED):
                place = self._at(path.removesuffix(_UNFINISHED))
                for upload in self._unfinished_uploads(place["Key"]):
                    if upload["Key"] == place["Key"]:
                        self._client.abort_multipart_upload(**place, UploadId=upload["UploadId"])
            self._client.delete_object(**self._at(path))

    def _unfinished_uploads(self, prefix: str) -> Iterator[dict[str, str]]:
        """Finds the parts that release 0.2.0 may have left, if the server will list them."""
        try:
            for page in self._pages("list_multipart_uploads", prefix):
                yield from page.get("Uploads", [])
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] not in _NOT_OFFERED:
                raise

    def _pages(self, listing: str, prefix: str) -> Iterator[dict[str, Any]]:
        yield from self._client.get_paginator(listing).paginate(Bucket=self._name, Prefix=prefix)

    def _at(self, path: str) -> dict[str, str]:
        return {"Bucket": self._name, "Key": self._prefix + path}


def _connect(options: dict[str, str]) -> Any:
    if unknown := sorted(options.keys() - _OPTIONS):
        raise OSError(f"its URL takes {', '.join(_OPTIONS)}, and not {unknown[0]}")
    if (scheme := options.get("scheme", "https")) not in ("http", "https"):
        raise OSError("the scheme in its URL must be http or https")
    if (endpoint := options.get("endpoint_override")) and "://" not in endpoint:
        endpoint = f"{scheme}://{endpoint}"
    session = Session()
    if session.get_credentials() is None:  # a client would never look for them again
        raise OSError("no AWS credentials were found; set AWS_ACCESS_KEY_ID and its secret")
    authorities = (
        options.get("tls_ca_file_path")
        or session.get_config_variable("ca_bundle")
        or ssl.get_default_verify_paths().cafile  # the system's, which botocore would not use
    )
    return session.create_client(
        "s3",
        region_name=options.get("region") or os.environ.get("AWS_REGION"),
        endpoint_url=endpoint,
        use_ssl=scheme == "https",
        verify=authorities,
        config=Config(
            connect_timeout=5,
            read_timeout=10,
            retries={"mode": "standard", "total_max_attempts": 3},
            # Every file is read back, and has a checksum of our own.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        ),
    )


@contextlib.contextmanager
def as_os_errors() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        is_missing = error.response.get("Error", {}).get("Code") in ("NoSuchKey", "404")
        raise (FileNotFoundError if is_missing else OSError)(str(error)) from None
    except (BotoCoreError, ValueError) as error:  # the second is for a malformed endpoint
        raise OSError(str(error)) from None
