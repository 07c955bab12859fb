// One game and currency in figures.

import { html, note, pill, prose, quoted, table } from "../dom.js";
import { percent, points, whole } from "../format.js";
import { money } from "../money.js";

const WINDOWS = { hour: "Last hour", day: "Last day", "30d": "Last 30 days", all: "All time" };

export const seriesName = ({ game, currency }) => `${game} · ${currency}`;

export function damageView(damaged) {
  const advice = prose(" Take RTP from `fairsettle report`, and recount them with `fairsettle replay --apply`.");
  return damaged.length > 0 && html("div", { class: "verdict bad" }, "The totals are damaged in ", quoted(damaged.map(seriesName).join(", ")), ", so those figures are left out.", advice);
}

export function headlineView(entry) {
  const figure = (name, value) => html("p", {}, html("strong", {}, value), name);
  return [
    figure("Observed", percent(entry.observed_rtp)),
    figure("Expected for these stakes", percent(entry.expected_rtp)),
    figure("Exact, before rounding", percent(entry.theoretical_rtp)),
    figure("Rounds", whole(entry.rounds)),
    note(
      quoted(`Staked ${money(entry.stake_minor, entry.currency)}, paid ${money(entry.payout_minor, entry.currency)}.`),
      " Adjustments count; a voided bet counts as it was played.",
    ),
  ];
}

export function windowsView({ windows, rounds: played }) {
  const rows = Object.entries(WINDOWS).map(([key, name]) => {
    const { rounds = 0, observed_rtp, expected_rtp, tolerance } = windows[key] ?? {};
    if (!rounds) return [name, 0, "–", "–", "–", ""];
    const inside = Math.abs(observed_rtp - expected_rtp) <= tolerance;
    const place = inside ? pill("good", "inside") : pill("wary", "outside");
    return [name, whole(rounds), percent(observed_rtp), percent(expected_rtp), points(tolerance), place];
  });
  const uncounted = played - (windows.all?.rounds ?? 0);
  return [
    html("h2", {}, "By period"),
    table(["Period", "Rounds", "Observed", "Expected", "Tolerance", "Band"], rows),
    note(
      "Tolerance is 1.96σ, in points. Honest play is outside it about one time in twenty, so the alarms do not use it.",
      uncounted > 0 && ` These figures come from the monitor, which has not counted ${whole(uncounted)} of the rounds.`,
    ),
  ];
}
