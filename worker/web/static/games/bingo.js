import { html } from "../dom.js";
import { plural } from "../format.js";
import { cellViews, columnsClass, FREE, SHAPES } from "./shapes.js";

export const counted = "Lines";
export const takesPicks = false;

export const picksProblem = (picks) => (picks?.length ? "A bingo bet has no picks" : undefined);

export function outcome(numbers, _, game) {
  const [card, balls] = [SHAPES.get(game.pools.at(-1).size).layOut(numbers), numbers.at(-1)];
  const marked = new Set([FREE, ...balls]);
  const lines = [...game.lines.keys()].filter((line) => game.lines[line].every((cell) => marked.has(card[cell])));
  return { card, balls, lines };
}

export const count = ({ lines }) => lines.length;

export const paytable = (game) => game.tables[0].pay100;

export const pay100 = (round, game) => paytable(game)[count(round)];

export const describe = ({ lines = [] }) => plural(lines.length, "line");

export function board({ card, balls, lines = [] }, _, game) {
  const cells = cellViews(card, balls, lines.flatMap((line) => game.lines[line]));
  const called = balls.map((ball) => html("li", { class: card.includes(ball) ? "marked" : "" }, ball));
  const letters = card.length === 25 && [..."BINGO"].map((letter) => html("b", {}, letter));
  return [
    html("div", { class: `card ${columnsClass(card)}` }, letters, cells),
    html("ol", { class: "balls", "aria-label": "Balls in the order drawn" }, called),
  ];
}
