"""AsyncAPI's own JSON Schema of its format, which its makers publish as an npm package."""

import json
import tarfile

from tests.wallets.npm import fetch_with_npm

_RELEASE = "6.11.1"


def meta_schema(version):
    pack = ["pack", f"@asyncapi/specs@{_RELEASE}"]
    target = fetch_with_npm(f"asyncapi-specs-{_RELEASE}", "AsyncAPI's schemas", pack)
    with tarfile.open(target / f"asyncapi-specs-{_RELEASE}.tgz") as package:
        return json.load(package.extractfile(f"package/schemas/{version}-without-$id.json"))
