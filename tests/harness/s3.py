"""A real S3 server, SeaweedFS, which listens on loopback and contacts nothing else."""

import json
import secrets
from functools import cached_property

from botocore.session import Session
from pyarrow import fs

from worker.local.ports import HOST, free_port
from worker.local.process import ChildProcess

BUCKET = "ledger"
_REGION = "us-east-1"


class S3(ChildProcess):
    def __init__(self, program, directory):
        directory.mkdir()
        ports = {
            f"{part}.port{kind}": free_port()
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        }
        self.address = f"{HOST}:{ports['s3.port']}"
        self.access_key, self.secret_key = "test", secrets.token_hex(16)
        self.client_variables = {
            "AWS_ACCESS_KEY_ID": self.access_key,
            "AWS_SECRET_ACCESS_KEY": self.secret_key,
            "AWS_REGION": _REGION,
            "AWS_ENDPOINT_URL": f"http://{self.address}",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": str(directory / "no config"),
            "AWS_SHARED_CREDENTIALS_FILE": str(directory / "no credentials"),
        }
        """With these, a client looks nowhere else for a key, a region or a server."""
        keys = {"accessKey": self.access_key, "secretKey": self.secret_key}
        rights = [f"{action}:{BUCKET}" for action in ("Admin", "Read", "Write", "List")]
        user = {"name": "test", "credentials": [keys], "actions": rights}
        (directory / "users.json").write_text(json.dumps({"identities": [user]}))
        options = ports | {
            "dir": ".",
            "ip": HOST,
            "ip.bind": HOST,
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 16,
            "volume.max": 32,
            "volume.minFreeSpace": "64MiB",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "users.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = [program, "server", *(f"-{name}={value}" for name, value in options.items())]
        env = {"HOME": str(directory), "AWS_EC2_METADATA_DISABLED": "true"}
        super().__init__("SeaweedFS", command, directory / "weed.log", env=env, cwd=directory)

    def __exit__(self, *_):
        self.kill()  # an orderly stop takes ten seconds

    def url(self, prefix, bucket=BUCKET):
        server = f"endpoint_override={self.address}&scheme=http&region={_REGION}"
        return f"s3://{bucket}/{prefix}?{server}"

    @cached_property
    def files(self):
        """A client of the test's own. Set `client_variables` first."""
        return fs.S3FileSystem(
            access_key=self.access_key,
            secret_key=self.secret_key,
            region=_REGION,
            endpoint_override=self.address,
            scheme="http",
            allow_bucket_creation=True,
            retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=1),
        )

    @cached_property
    def _client(self):
        return Session().create_client(
            "s3",
            region_name=_REGION,
            endpoint_url=f"http://{self.address}",
            aws_access_key_id=self.access_key,
            aws_secret_access_key=self.secret_key,
        )

    def begin_upload(self, path, data):
        """Leaves one part of a multipart upload, as a killed client does."""
        place = {"Bucket": BUCKET, "Key": path}
        upload = self._client.create_multipart_upload(**place)["UploadId"]
        self._client.upload_part(**place, UploadId=upload, PartNumber=1, Body=data)

    def unfinished_uploads(self):
        found = self._client.list_multipart_uploads(Bucket=BUCKET)
        return [upload["Key"] for upload in found.get("Uploads", [])]

    def make_bucket(self):
        """Returns whether it could, and could store a file in it."""
        try:
            self.files.create_dir(BUCKET)
            self.write("ready", b"yes")
        except OSError:
            return False
        # A new server takes many seconds over the bucket's first plain PUT.
        self._client.put_object(Bucket=BUCKET, Key="ready", Body=b"yes" * 1000)
        return True

    def write(self, path, data):
        with self.files.open_output_stream(f"{BUCKET}/{path}") as file:
            file.write(data)

    def read_all(self, prefix):
        """Each object's bytes, by its path in the bucket."""
        found = {}
        for each in self.files.get_file_info(fs.FileSelector(f"{BUCKET}/{prefix}", recursive=True)):
            if each.is_file:
                with self.files.open_input_stream(each.path) as file:
                    found[each.path.removeprefix(f"{BUCKET}/")] = file.read()
        return found
