// What a bet was worth, per unit staked, before the first ball and after each.

import { html, note, svg } from "../dom.js";

const [WIDTH, HEIGHT] = [340, 120];
const MARGIN = { top: 10, right: 8, bottom: 20, left: 44 };

const times = (value) => `×${value.toLocaleString("en", { maximumSignificantDigits: 3, notation: "compact" })}`;

export function valuesView({ balls, value_path: path }) {
  const top = Math.max(...path);
  const x = (call) => MARGIN.left + ((WIDTH - MARGIN.left - MARGIN.right) * call) / balls.length;
  const y = (value) => HEIGHT - MARGIN.bottom - ((HEIGHT - MARGIN.top - MARGIN.bottom) * value) / top;
  const summary = `Value ball by ball: ${times(path[0])} at the start, ${times(top)} at best, ${times(path.at(-1))} at the end`;
  const chart = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary },
    [0, top].map((tick) => [
      svg("line", { class: "grid", x1: x(0), x2: x(balls.length), y1: y(tick), y2: y(tick) }),
      svg("text", { x: MARGIN.left - 6, y: y(tick) + 4, "text-anchor": "end" }, times(tick)),
    ]),
    svg("text", { x: x(0), y: HEIGHT - 3 }, "Start"),
    svg("text", { x: x(balls.length), y: HEIGHT - 3, "text-anchor": "end" }, `Call ${balls.length}`),
    svg("polyline", { class: "observed", points: path.map((value, call) => `${x(call)},${y(value)}`).join(" ") }),
    path.map((value, call) => {
      const when = call ? `Call ${call}, ball ${balls[call - 1]}` : "Start";
      return svg("circle", { cx: x(call), cy: y(value), r: 4 }, svg("title", {}, `${when}: ${times(value)}`));
    }),
  );
  return html("div", { class: "values" }, chart, note(summary));
}
