"""Chromium, able to reach nothing but loopback."""

from worker.local.ports import HOST

# Loopback under another name, where a page over plain HTTP is not a secure context.
INSECURE_HOST = "worker.test"


async def launch(playwright, chromium):
    names = f"MAP {INSECURE_HOST} {HOST}, MAP * ~NOTFOUND, EXCLUDE {HOST}"
    flags = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]
    return await playwright.chromium.launch(
        executable_path=chromium, args=[*flags, f"--host-resolver-rules={names}"]
    )
