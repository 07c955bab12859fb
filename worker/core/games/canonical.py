"""A game's rules in one spelling. Ledgers store this text, so its form can never change."""

import hashlib
from collections.abc import Mapping, Sequence

from worker.core.fair.draw import Scheme


def definition_text(
    id: str,
    kind: str,
    sizes: Mapping[str, int],
    sections: Mapping[str, Mapping[int, int]],
    scheme: Scheme = Scheme.DEFAULT,
    more: Sequence[str] = (),
) -> str:
    """TOML that `parse_rules` reads. Each section maps a count to a multiplier in hundredths."""
    lines = [f'id = "{id}"', f'kind = "{kind}"', *(f"{key} = {n}" for key, n in sizes.items())]
    if scheme is not Scheme.DEFAULT:
        lines.append(f'scheme = "{scheme}"')
    lines += more
    for name, pays in sections.items():
        lines += ["", f"[{name}]"]
        lines += [f"{count} = {hundredths(pays[count])}" for count in sorted(pays)]
    return "\n".join(lines) + "\n"


def fingerprint_of(definition: str) -> str:
    return hashlib.sha256(definition.encode()).hexdigest()


def hundredths(count: int) -> str:
    return f"{count // 100}.{count % 100:02}"
