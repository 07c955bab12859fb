"""SHA-256 of a short text: by the C kernel where it was built, and otherwise by the reference.

Every bet's event id needs one, and hashlib takes longer to set a hash up than to work it out.
"""

import hashlib
from collections.abc import Callable


def by_reference(text: str, /) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _fastest() -> Callable[[str], str]:
    try:
        from worker.core.fair._kernel import sha256_hex
    except ImportError:
        return by_reference
    return sha256_hex


sha256_hex = _fastest()
