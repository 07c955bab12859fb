import { html, note } from "../dom.js";

export const counted = "Hits";

export function outcome([balls], { picks = [] }) {
  return { balls, hits: picks.filter((pick) => balls.includes(pick)).toSorted((a, b) => a - b) };
}

export const pay100 = ({ hits }, game, { picks = [] }) =>
  game.tables.find(({ spots }) => spots === picks.length)?.pay100[hits.length];

export const describe = ({ hits = [] }, { picks = [] }) => `Caught ${hits.length} of ${picks.length}`;

export function board({ balls, hits = [] }, { picks = [] }, game) {
  const [{ first, size }] = game.pools;
  const cells = Array.from({ length: size }, (_, i) => first + i).map((number) => {
    const drawn = balls.includes(number) ? ["marked", "drawn"] : ["unmarked", "not drawn"];
    const [state, title] = hits.includes(number) ? ["won", "hit"] : picks.includes(number) ? ["missed", "picked, not drawn"] : drawn;
    return html("span", { class: `cell ${state}`, title }, number);
  });
  const called = balls.map((ball) => html("li", { class: hits.includes(ball) ? "marked" : "" }, ball));
  return [
    html("div", { class: "board" }, cells),
    note("Gold is a hit, an outline a pick that was not drawn, and a tint any other ball."),
    html("ol", { class: "balls", "aria-label": "Balls in the order drawn" }, called),
  ];
}
