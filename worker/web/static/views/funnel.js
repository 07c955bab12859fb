// Cumulative RTP against rounds played, inside the band that chance allows.

import { html, note, svg } from "../dom.js";
import { compact, percent } from "../format.js";

const HEIGHT = 270;
const MARGIN = { top: 10, right: 14, bottom: 24, left: 46 };
// The first rounds swing by hundreds of points, and would flatten all that follows.
const SPAN_OF_ROUNDS = 300;

export function funnelView(entry, width) {
  const points = pointsOf(entry);
  if (points.length < 2) return note("The chart begins once the monitor has counted a few more rounds.");
  const [first, last] = [points[0], points.at(-1)];
  const banded = points.filter(({ tolerance }) => tolerance !== undefined);
  const observed = (point) => point.observed_rtp;
  const upper = (point) => point.expected_rtp + point.tolerance;
  const lower = (point) => Math.max(0, point.expected_rtp - point.tolerance);

  const values = [...points.map(observed), ...banded.map(upper), ...banded.map(lower)];
  const [low, high] = [Math.min(...values), Math.max(...values) + 0.001];
  const x = scale(Math.log, [first.rounds, last.rounds], [MARGIN.left, width - MARGIN.right]);
  const y = scale(Number, [low, high], [HEIGHT - MARGIN.bottom, MARGIN.top]);
  const along = (value, some = points) => some.map((point) => `${x(point.rounds)},${y(value(point))}`);

  const allowed = banded.includes(last) ? `; chance allows ${percent(lower(last))} to ${percent(upper(last))}` : "";
  const label = `Observed RTP is ${percent(last.observed_rtp)}${allowed}`;
  const endY = y(last.observed_rtp);
  const chart = svg(
    "svg",
    { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": label },
    evenTicks(low, high).map((tick) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: width - MARGIN.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: MARGIN.left - 8, y: y(tick) + 4, "text-anchor": "end" }, percent(tick, high - low < 0.06 ? 1 : 0)),
    ]),
    logTicks(first.rounds, last.rounds).map((tick) =>
      svg("text", { x: x(tick), y: HEIGHT - 4, "text-anchor": "middle" }, compact(tick)),
    ),
    svg("polygon", { class: "band", points: [...along(upper, banded), ...along(lower, banded).reverse()].join(" ") }),
    svg("polyline", { class: "expected", points: along((point) => point.expected_rtp).join(" ") }),
    svg("polyline", { class: "observed", points: along(observed).join(" ") }),
    svg("circle", { cx: x(last.rounds), cy: endY, r: 4.5 }),
    svg("text", { class: "end", x: x(last.rounds), y: endY + (endY < HEIGHT / 4 ? 20 : -12), "text-anchor": "end" }, percent(last.observed_rtp)),
  );
  const keys = { observed: "Observed", expected: "Expected", band: "Chance, at 1.96σ", axis: "Rounds played, log scale" };
  const legend = Object.entries(keys).map(([key, text]) => html("li", { class: key }, text));
  return [chart, html("ul", { class: "legend" }, legend)];
}

/** The monitor's trail, and then the headline. The band reaches only as far as the monitor has counted. */
function pointsOf({ trail, windows: { all }, rounds, observed_rtp, expected_rtp }) {
  const now = { rounds, observed_rtp, expected_rtp, tolerance: all?.rounds === rounds ? all.tolerance : undefined };
  const counted = all ? [...trail.filter((point) => point.rounds < all.rounds), all] : trail;
  return [...counted.filter((point) => point.rounds < rounds && point.rounds * SPAN_OF_ROUNDS >= rounds), now];
}

function scale(shape, domain, [start, end]) {
  const [from, to] = domain.map(shape);
  return (value) => start + ((end - start) * (shape(value) - from)) / (to - from);
}

function evenTicks(low, high) {
  const rough = (high - low) / 6;
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((n) => n >= rough);
  const ticks = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) ticks.push(n * step);
  return ticks;
}

function logTicks(low, high) {
  const ticks = [];
  for (let power = 1; power <= high; power *= 10) ticks.push(power, 2 * power, 5 * power);
  return ticks.filter((tick) => tick >= low && tick <= high);
}
