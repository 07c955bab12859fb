"""A public log on S3. Its methods are those of `files.Medium`."""

import secrets

from botocore.exceptions import ClientError

from worker.stores.archive.bucket import Bucket, as_os_errors

_TILE = {"ContentType": "application/octet-stream", "CacheControl": "max-age=31536000, immutable"}
_CHECKPOINT = {"ContentType": "text/plain; charset=utf-8", "CacheControl": "no-cache"}
_REFUSED = (404, 409, 412)


class LogBucket(Bucket):
    _keeps_conditions = False

    def get(self, path: str) -> bytes:
        return b"".join(self.read(path))

    def put(self, path: str, data: bytes) -> None:
        with as_os_errors():
            self._client.put_object(**self._at(path), Body=data, **_TILE)

    def swap(self, path: str, old: bytes | None, new: bytes) -> bool:
        self._require_conditions()
        if old is None:
            return self._put_if(path, new, IfNoneMatch="*")
        try:
            with as_os_errors():
                current = self._client.get_object(**self._at(path))
                is_same = current["Body"].read() == old
        except FileNotFoundError:
            return False
        return is_same and self._put_if(path, new, IfMatch=current["ETag"])

    def clear(self, folder: str) -> None:
        with as_os_errors():
            for page in self._pages("list_objects_v2", f"{self._prefix}{folder}/"):
                for each in page.get("Contents", []):
                    self._client.delete_object(Bucket=self._name, Key=each["Key"])

    def _put_if(self, path: str, data: bytes, **condition: str) -> bool:
        with as_os_errors():
            try:
                self._client.put_object(**self._at(path), Body=data, **_CHECKPOINT, **condition)
            except ClientError as error:
                if error.response["ResponseMetadata"]["HTTPStatusCode"] in _REFUSED:
                    return False
                raise
        return True

    def _require_conditions(self) -> None:
        """Some servers ignore a write's condition, so a frozen worker could shrink the log."""
        if self._keeps_conditions:
            return
        self.put(probe := f".staging/{secrets.token_hex(16)}", b"1")
        conditions = {"IfNoneMatch": "*"}, {"IfMatch": f'"{"0" * 32}"'}
        ignored = any(self._put_if(probe, b"2", **condition) for condition in conditions)
        self.delete(probe)
        if ignored:
            raise OSError("the server ignores If-Match or If-None-Match; use one that does not")
        self._keeps_conditions = True
