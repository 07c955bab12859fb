// A bingo hall's rules and cards, as docs/draws.md gives them.

import { html } from "../dom.js";
import { drawer } from "../fair/draw.js";
import { plural } from "../format.js";
import { money } from "../money.js";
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

/** Such as "one line 15%, full house 56.66%", with any guarantee in the currency. */
export function sharesText({ stages }, currency) {
  const guarantee = (least) => (least ? ` (at least ${money(least, currency)})` : "");
  return stages.map(({ name, share, least }) => `${name} ${Number(share) / 100}%${guarantee(least.get(currency))}`).join(", ");
}

/** Returns the function that deals a card, as a list of rows, from its ticket's key and its number. */
export function dealer(hall, seed) {
  const [pools, layOut] = hall.balls === 75 ? [POOLS_75, card75] : [POOLS_90, card90];
  const draw = drawer(seed, pools, "stake");
  return (key, number) => layOut(draw(key, number));
}

const card75 = (columns) => FIVE.map((row) => FIVE.map((column) => (5 * row + column === CENTRE ? FREE : columns[column][row])));

function card90([first, second, order, ...drawn]) {
  const isUsed = (column) => first.includes(column) || second.includes(column);
  const third = order.filter((column) => !isUsed(column)).concat(order.filter(isUsed)).slice(0, 5);
  const [filled, rows] = [[first, second, third], [[], [], []]];
  for (const column of NINE) {
    const cells = rows.filter((_, row) => filled[row].includes(column));
    const numbers = ascending(drawn[column].slice(0, cells.length));
    cells.forEach((row, i) => row.push(numbers[i]));
  }
  return rows;
}

/** Sorts in place. On a few numbers this is much faster than `sort`, and a full hall sorts millions of lists. */
function ascending(numbers) {
  for (let i = 1; i < numbers.length; i++) {
    const number = numbers[i];
    let at = i;
    for (; at > 0 && numbers[at - 1] > number; at--) numbers[at] = numbers[at - 1];
    numbers[at] = number;
  }
  return numbers;
}

const linesOf = (rows) => (rows.length === 3 ? rows : LINES.map((line) => line.map((cell) => rows[Math.floor(cell / 5)][cell % 5])));

/** Each stage's winning call and cards, among those entered so far. Cards are entered in the order sold. */
export class Race {
  #callOf = [];
  #lines;

  constructor(hall, balls) {
    [FREE, ...balls].forEach((ball, call) => (this.#callOf[ball] = call));
    this.#lines = hall.stages.map(({ lines }) => lines);
    this.stages = hall.stages.map(({ name }) => ({ name, call: Infinity, winners: [] }));
  }

  enter(number, rows) {
    const completed = ascending(linesOf(rows).map((line) => line.reduce((last, ball) => Math.max(last, this.#callOf[ball]), 0)));
    this.stages.forEach((stage, i) => {
      const call = completed[this.#lines[i] - 1];
      if (call < stage.call) Object.assign(stage, { call, winners: [] });
      if (call === stage.call) stage.winners.push(number);
    });
  }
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
