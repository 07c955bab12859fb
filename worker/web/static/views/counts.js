// How often each count came up, against its exact chance.

import { html, note, quoted, svg, table } from "../dom.js";
import { multiplier, whole } from "../format.js";
import { kindOf } from "../games/kinds.js";

// A count that never came up gets no row until it might have.
const LEAST_EXPECTED = 0.1;

export function countsView({ outcomes, currency }, game) {
  const counted = kindOf(game)?.counted ?? "Outcomes";
  const shown = outcomes.filter((row) => row.rounds > 0 || row.expected_rounds >= LEAST_EXPECTED);
  const most = Math.max(...shown.flatMap((row) => [row.rounds, row.expected_rounds]));
  const length = (rounds) => `${((99 * Math.log1p(rounds)) / Math.log1p(most)).toFixed(2)}%`;
  // A count that is summed over several tables has no one multiplier.
  const pays = game?.tables.length === 1 ? game.tables[0].pay100 : null;
  const rows = shown.map(({ count, rounds, expected_rounds: expected }) => [
    count,
    ...(pays ? [pays[count] ? multiplier(pays[count]) : "–"] : []),
    svg(
      "svg",
      { class: "bar", "aria-hidden": true },
      svg("rect", { y: 3, width: length(rounds), height: 10, rx: 3 }),
      svg("line", { x1: length(expected), x2: length(expected), y1: 0, y2: 16 }),
    ),
    whole(rounds),
    expected < 100 ? expected.toFixed(1) : whole(Math.round(expected)),
  ]);
  const scope = game?.tables.length > 1 ? `${currency}, with any number of picks` : currency;
  return [
    html("h2", {}, `${counted} against expectation`),
    table([counted, ...(pays ? ["Pays"] : []), "", "Rounds", "Expected"], rows),
    note("The rounds in ", quoted(scope), ", as corrected by adjustments. The bars have a log scale, and the tick is the expected number."),
  ];
}
