// One game and currency in figures.

import { html, note, table } from "../dom.js";
import { percent, points, whole } from "../format.js";

const WINDOWS = { hour: "Last hour", day: "Last day", "30d": "Last 30 days", all: "All time" };

export function headlineView(entry) {
  const figure = (name, value) => html("p", {}, html("strong", {}, value), name);
  return [
    figure("Observed", percent(entry.observed_rtp)),
    figure("Expected for these stakes", percent(entry.expected_rtp)),
    figure("Exact, before rounding", percent(entry.theoretical_rtp)),
    figure("Rounds", whole(entry.rounds)),
  ];
}

export function windowsView(windows) {
  const rows = Object.entries(WINDOWS).map(([key, name]) => {
    const { rounds = 0, observed_rtp, expected_rtp, tolerance } = windows[key] ?? {};
    if (!rounds) return [name, 0, "–", "–", "–", ""];
    const inside = Math.abs(observed_rtp - expected_rtp) <= tolerance;
    const place = html("span", { class: `pill ${inside ? "good" : "wary"}` }, inside ? "inside" : "outside");
    return [name, whole(rounds), percent(observed_rtp), percent(expected_rtp), points(tolerance), place];
  });
  return [
    html("h2", {}, "By period"),
    table(["Period", "Rounds", "Observed", "Expected", "Tolerance", "Band"], rows),
    note("Tolerance is 1.96σ, in points. Honest play is outside it about one time in twenty, so the alarms do not use it."),
  ];
}
