import { html, note } from "../dom.js";

export const counted = "Hits";
export const takesPicks = true;

export function picksProblem(picks, game) {
  const [{ size }] = game.pools;
  if (!picks?.length) return "The picks are missing";
  if (picks.some((pick) => pick < 1 || pick > size)) return `Each pick must be from 1 to ${size}`;
  if (new Set(picks).size < picks.length) return "A number is picked twice";
  if (!paytable(game, { picks })) return `This game takes ${game.tables.map(({ spots }) => spots).join(", ")} picks, and not ${picks.length}`;
}

export function outcome([balls], { picks = [] }) {
  return { balls, hits: picks.filter((pick) => balls.includes(pick)).toSorted((a, b) => a - b) };
}

export const count = ({ hits }) => hits.length;

export const paytable = (game, { picks = [] }) => game.tables.find(({ spots }) => spots === picks.length)?.pay100;

export const pay100 = (round, game, payout) => paytable(game, payout)?.[count(round)];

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
