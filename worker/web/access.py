"""Checks bearer tokens. A wallet sees its own data, and an operator reads every wallet's."""

from collections.abc import Iterable, Mapping
from hashlib import sha256

from aiohttp import web

from worker.core.events import fields
from worker.web.replies import RequestError
from worker.web.requests import path_part


class Access:
    def __init__(self, tokens: Mapping[str, str | None], draw_tokens: Iterable[str] = ()) -> None:
        # Looked up by hash, so the time a look-up takes says nothing about any token.
        self._wallets = {_hashed(token): wallet_id for token, wallet_id in tokens.items()}
        self._draw_tokens = frozenset(map(_hashed, draw_tokens))
        self.wallets = frozenset(filter(None, tokens.values()))

    def reader(self, request: web.Request) -> str | None:
        """The caller's wallet, or None for an operator."""
        if (hashed := _token_of(request)) not in self._wallets:
            raise RequestError(401, "send a known token as `Authorization: Bearer TOKEN`")
        return self._wallets[hashed]

    def reader_of(self, request: web.Request, wallet_id: str | None) -> str | None:
        """Returns `wallet_id`, or the caller's wallet if it is None. Refuses another wallet's."""
        caller = self.reader(request)
        if caller and wallet_id not in (None, caller):
            raise RequestError(403, "this token reads only its own wallet's bets")
        return wallet_id or caller

    def wallet_in_path(self, request: web.Request) -> str:
        """Returns the wallet that the path names, or raises if the caller may not read it."""
        wallet_id = path_part(request, "wallet", fields.identifier)
        self.reader_of(request, wallet_id)
        return wallet_id

    def writer(self, request: web.Request) -> str:
        wallet_id = self.reader(request)
        if wallet_id is None:
            raise RequestError(403, "an operator's token is read only; use the wallet's")
        return wallet_id

    def draw_operator(self, request: web.Request) -> str:
        """Requires a token that may run draws. Returns a name for it, for the operators' log."""
        self.reader(request)
        if (hashed := _token_of(request)) not in self._draw_tokens:
            raise RequestError(403, "this needs one of the tokens in FAIRSETTLE_DRAW_TOKENS")
        return f"draw token {hashed.hex()[:8]}"


def _token_of(request: web.Request) -> bytes:
    """Returns the bearer token's hash, or empty bytes for any other kind of authorization."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return _hashed(token.strip()) if scheme.lower() == "bearer" else b""


def _hashed(token: str) -> bytes:
    return sha256(token.encode("utf-8", "backslashreplace")).digest()
