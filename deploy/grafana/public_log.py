"""The panels of the public log's dashboard. They are empty where no log is kept."""

from deploy.grafana.panels import graph, stat


def log_panels() -> list:
    entries = "fairsettle_transparency_entries"
    behind = "max(fairsettle_transparency_behind_seconds)"
    stopped = "max by (reason) (fairsettle_transparency_stopped)"
    cosigning = "max by (witness) (fairsettle_transparency_witness_up)"
    return [
        stat("Stopped", "1 while it waits for an operator. See docs/transparency.md.", "none",
             "max(fairsettle_transparency_stopped)", red_from=1).span(6),
        stat("Entries", "Under the last checkpoint.", "short", f"max({entries})").span(6),
        stat("Behind", "How long ago it last had all that was announced.", "s", behind,
             red_from=300).span(6),
        stat("Witnesses down", "Those that did not cosign the last checkpoint.", "none",
             f"sum(1 - {cosigning})", red_from=1).span(6),
        graph("Entries a second", "Over five minutes.", "short",
              {"entries": f"max(deriv({entries}[5m]))"}).min(0),
        graph("Behind", "It gives way to a backlog of bets for a minute at a time.", "s",
              {"behind": behind}),
        graph("Cosigning", "1 if the witness cosigned the last checkpoint.", "none",
              {"{{witness}}": cosigning}).min(0).max(1),
        graph("Stops", "By reason.", "none", {"{{reason}}": stopped}).min(0).max(1),
    ]  # fmt: skip
