// A bingo hall's rules and cards, as docs/draws.md gives them.

import { html } from "../dom.js";
import { draw } from "../fair/draw.js";
import { plural } from "../format.js";
import { CENTRE, FREE, LINES } from "./bingo.js";

const FIVE = [0, 1, 2, 3, 4];
const NINE = [...FIVE, 5, 6, 7, 8];
const POOLS_75 = FIVE.map((column) => ({ first: 1 + 15 * column, size: 15, take: 5 }));
const POOLS_90 = [
  ...[5, 5, 9].map((take) => ({ first: 0, size: 9, take })),
  ...NINE.map((column) => ({ first: 10 * column || 1, size: column === 0 ? 9 : column === 8 ? 11 : 10, take: 3 })),
];
const HEAD = /^id = "(.+)"\nkind = "hall"\nballs = (75|90)\n/;
const STAGE = /^name = "(.+)"\nlines = (\d+)\nshare = (\d+)\.(\d\d)\n((?:guaranteed_minor\..+\n)*)/gm;
const GUARANTEE = /\.(\S+) = (\d+)/g;

/** Reads a hall's rules in their canonical spelling. Any other text gives undefined. */
export function readHall(text) {
  const [, id, balls] = text.match(HEAD) ?? [];
  const stages = [...text.matchAll(STAGE)].map(([, name, lines, percent, hundredths, guarantees]) => ({
    name,
    lines: Number(lines),
    share: BigInt(percent + hundredths),
    least: new Map([...guarantees.matchAll(GUARANTEE)].map(([, currency, minor]) => [currency, BigInt(minor)])),
  }));
  return id && { id, balls: Number(balls), stages };
}

/** A card, as a list of rows. */
export function deal(hall, seed, key, number) {
  if (hall.balls === 75) {
    const columns = draw(seed, key, number, POOLS_75, "stake");
    return FIVE.map((row) => FIVE.map((column) => (5 * row + column === CENTRE ? FREE : columns[column][row])));
  }
  const [first, second, order, ...drawn] = draw(seed, key, number, POOLS_90, "stake");
  const isUsed = (column) => first.includes(column) || second.includes(column);
  const rows = [first, second, order.toSorted((a, b) => isUsed(a) - isUsed(b)).slice(0, 5)];
  const columns = drawn.map((numbers, column) => ascending(numbers.slice(0, rows.filter((row) => row.includes(column)).length)));
  return rows.map((row) => ascending(row).map((column) => columns[column].shift()));
}

const ascending = (numbers) => numbers.toSorted((a, b) => a - b);

const linesOf = (rows) => (rows.length === 3 ? rows : LINES.map((line) => line.map((cell) => rows.flat()[cell])));

/** Each stage's winning call and cards. `cards` maps numbers to rows, in the order sold. */
export function race(hall, cards, balls) {
  const callOf = new Map([FREE, ...balls].map((ball, call) => [ball, call]));
  const completed = [...cards].map(([number, rows]) => [number, ascending(linesOf(rows).map((line) => Math.max(...line.map((ball) => callOf.get(ball)))))]);
  return hall.stages.map(({ name, lines }) => {
    const call = Math.min(...completed.map(([, calls]) => calls[lines - 1]));
    return { name, call, winners: completed.filter(([, calls]) => calls[lines - 1] === call).map(([number]) => number) };
  });
}

/** The running total is rounded down. */
export function prizesOf(hall, sales, currency) {
  let shares = 0n;
  return hall.stages.map(({ share, least }) => {
    const before = (sales * shares) / 10_000n;
    shares += share;
    const prize = (sales * shares) / 10_000n - before;
    return prize < least.get(currency) ? least.get(currency) : prize;
  });
}

export const describe = ({ cards }) => `${plural(cards.length, "card")} in a hall`;

export const board = ({ cards, balls }) => html("div", { class: "hall" }, cards.map((rows) => cardView(rows, balls)));

export function cardView(rows, balls) {
  const marked = new Set([FREE, ...balls]);
  const inLine = new Set(linesOf(rows).filter((line) => line.every((number) => marked.has(number))).flat());
  const cell = (number) => {
    if (number === undefined) return html("span", {});
    const state = inLine.has(number) ? "won" : marked.has(number) ? "marked" : "unmarked";
    return html("span", { class: `cell ${state}`, title: state }, number === FREE ? "★" : number);
  };
  if (rows.length !== 3) return html("div", { class: "ticket" }, rows.flat().map(cell));
  const spread = (row) => NINE.map((column) => row.find((number) => Math.min(Math.floor(number / 10), 8) === column));
  return html("div", { class: "ticket nine" }, rows.flatMap(spread).map(cell));
}
