import { html } from "../dom.js";
import { plural } from "../format.js";

export const FREE = 0;
export const CENTRE = 12;
const SIDE = [0, 1, 2, 3, 4];
// Each line's cells, by its public number: rows, columns, then the two diagonals.
export const LINES = [
  ...SIDE.map((row) => SIDE.map((column) => row * 5 + column)),
  ...SIDE.map((column) => SIDE.map((row) => row * 5 + column)),
  SIDE.map((i) => i * 6),
  SIDE.map((i) => 4 + i * 4),
];

export const counted = "Lines";
export const takesPicks = false;

export const picksProblem = (picks) => (picks?.length ? "A bingo bet has no picks" : undefined);

export function outcome(numbers) {
  const card = SIDE.flatMap((row) => SIDE.map((column) => numbers[column][row])).with(CENTRE, FREE);
  const balls = numbers[5];
  const marked = new Set([FREE, ...balls]);
  const lines = [...LINES.keys()].filter((line) => LINES[line].every((cell) => marked.has(card[cell])));
  return { card, balls, lines };
}

export const count = ({ lines }) => lines.length;

export const paytable = (game) => game.tables[0].pay100;

export const pay100 = (round, game) => paytable(game)[count(round)];

export const describe = ({ lines = [] }) => plural(lines.length, "line");

export function board({ card, balls, lines = [] }) {
  const marked = new Set([FREE, ...balls]);
  const inLine = new Set(lines.flatMap((line) => LINES[line]));
  const cells = card.map((number, cell) => {
    const state = inLine.has(cell) ? "won" : marked.has(number) ? "marked" : "unmarked";
    return html("span", { class: `cell ${state}`, title: state }, number === FREE ? "★" : number);
  });
  const called = balls.map((ball) => html("li", { class: card.includes(ball) ? "marked" : "" }, ball));
  return [
    html("div", { class: "card" }, [..."BINGO"].map((letter) => html("b", {}, letter)), cells),
    html("ol", { class: "balls", "aria-label": "Balls in the order drawn" }, called),
  ];
}
