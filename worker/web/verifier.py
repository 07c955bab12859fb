"""Builds the public verifier: one HTML file that holds its script, its styles and the games."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Mapping
from string import Template

from worker.core.games.catalog import Game
from worker.core.games.hall import Hall
from worker.core.settlement.rules import Rules
from worker.web.bundle import bundle
from worker.web.page import STATIC
from worker.web.rtp import games_body

_STYLES = ("page.css", "figures.css", "verifier/verifier.css")


def build_verifier(games: Mapping[str, Game | Hall], decimals: Mapping[str, int]) -> str:
    """Returns the verifier's HTML.

    The same games and decimals always give the same text, so a hosted copy can be compared with it.
    """
    script = bundle(STATIC / "verifier/main.js", STATIC)
    style = "\n".join((STATIC / name).read_text("utf-8") for name in _STYLES)
    site = {"games": games_body(Rules({}).with_games(games), None)["games"], "decimals": decimals}
    policy = (
        "default-src 'none'",
        f"script-src {_hash_source(script)}",
        f"style-src {_hash_source(style)}",
        "img-src data:",
        "connect-src 'self'",  # for the record of the draw that a ticket's link names
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
        "trusted-types 'none'",
    )
    return Template((STATIC / "verifier/index.html").read_text("utf-8")).substitute(
        policy="; ".join(policy),
        icon=f"data:image/svg+xml;base64,{b64encode((STATIC / 'icon.svg').read_bytes()).decode()}",
        style=style,
        # "<" is escaped, so that no string in the JSON can close the element that holds it.
        site=json.dumps(site, sort_keys=True).replace("<", "\\u003c"),
        script=script,
    )


def _hash_source(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
