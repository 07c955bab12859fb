"""RFC 6962 and C2SP's tiles, as plainly as their texts have them, sharing no code with ours."""

import base64
import hashlib


def root(entries):
    if len(entries) < 2:
        return hashlib.sha256(b"\0" + entries[0] if entries else b"").digest()
    k = _split(len(entries))
    return hashlib.sha256(b"\1" + root(entries[:k]) + root(entries[k:])).digest()


def roots_at(sizes, entries):
    """The roots of many beginnings of one log, in one pass."""
    roots, stack = {}, []
    for size, entry in enumerate(entries, 1):
        stack.append(root([entry]))
        for _ in range((size & -size).bit_length() - 1):
            stack[-2:] = [hashlib.sha256(b"\1" + stack[-2] + stack[-1]).digest()]
        if size in sizes:
            roots[size] = stack[-1]
            for left in stack[-2::-1]:
                roots[size] = hashlib.sha256(b"\1" + left + roots[size]).digest()
    return roots


def path(m, entries):
    if len(entries) == 1:
        return []
    k = _split(len(entries))
    if m < k:
        return [*path(m, entries[:k]), root(entries[k:])]
    return [*path(m - k, entries[k:]), root(entries[:k])]


def subproof(m, entries, is_whole=True):
    if m == len(entries):
        return [] if is_whole else [root(entries)]
    k = _split(len(entries))
    if m <= k:
        return [*subproof(m, entries[:k], is_whole), root(entries[k:])]
    return [*subproof(m - k, entries[k:], False), root(entries[:k])]


def _split(n):
    k = 1
    while 2 * k < n:
        k *= 2
    return k


def size_and_root(checkpoint):
    _, size, digest = checkpoint.split("\n")[:3]
    return int(size), base64.b64decode(digest)


def published(read):
    """All entries of a log of under 256 million, from a function that gives a file or None."""
    (size, digest), entries = size_and_root(read("checkpoint").decode()), []
    while len(entries) < size:
        high, low = divmod(len(entries) // 256, 1000)
        name = "tile/entries/" + (f"x{high:03}/" if high else "") + f"{low:03}"
        width = min(256, size - len(entries))
        data = (width < 256 and read(f"{name}.p/{width}")) or read(name)
        for _ in range(width):
            end = 2 + int.from_bytes(data[:2], "big")
            entries.append(data[2:end])
            data = data[end:]
    assert root(entries) == digest
    return entries
