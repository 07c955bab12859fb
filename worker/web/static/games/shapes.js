// The shapes of bingo cards, and how each is dealt, as docs/draws.md gives them.
// A card is its numbers row by row, and a cell is a place in that list.

import { html } from "../dom.js";

export const FREE = 0;
export const STRIP = 6;

const upTo = (count) => [...Array(count).keys()];
const NINE = upTo(9);
const COLUMNS_90 = NINE.map((column) => ({ first: 10 * column || 1, size: column === 0 ? 9 : column === 8 ? 11 : 10 }));
const rowsOf = (height, width) => upTo(height).map((row) => upTo(width).map((column) => row * width + column));

function grid(balls, width, freeCell) {
  const [side, size] = [upTo(width), balls / width];
  const columns = side.map((column) => side.map((row) => row * width + column));
  return {
    ...{ balls, width, cells: width * width },
    // By their public numbers: rows, columns, then the two diagonals.
    lines: [...rowsOf(width, width), ...columns, side.map((i) => i * (width + 1)), side.map((i) => (i + 1) * (width - 1))],
    pools: side.map((column) => ({ first: 1 + size * column, size, take: width })),
    layOut: (drawn) => side.flatMap((row) => side.map((column) => (row * width + column === freeCell ? FREE : drawn[column][row]))),
  };
}

const TICKET_90 = {
  ...{ balls: 90, width: 5, cells: 15, lines: rowsOf(3, 5) },
  pools: [...[5, 5, 9].map((take) => ({ first: 0, size: 9, take })), ...COLUMNS_90.map((column) => ({ ...column, take: 3 }))],
  layOut([first, second, order, ...drawn]) {
    const isUsed = (column) => first.includes(column) || second.includes(column);
    const third = order.filter((column) => !isUsed(column)).concat(order.filter(isUsed)).slice(0, 5);
    return fill([first, second, third], (column, count) => drawn[column].slice(0, count));
  },
};

export const SHAPES = new Map([grid(30, 3), grid(75, 5, 12), grid(80, 4), TICKET_90].map((shape) => [shape.balls, shape]));

export const shapeOf = (card) => [...SHAPES.values()].find(({ cells }) => cells === card.length);

export const inRows = (card, { width }) => upTo(card.length / width).map((row) => card.slice(row * width, (row + 1) * width));

/** Makes a 90-ball card from each row's columns. `take` gives so many numbers for a column. */
function fill(filled, take) {
  const rows = [[], [], []];
  for (const column of NINE) {
    const cells = rows.filter((_, row) => filled[row].includes(column));
    const numbers = ascending(take(column, cells.length));
    cells.forEach((row, i) => row.push(numbers[i]));
  }
  return rows[0].concat(rows[1], rows[2]);
}

const [ORDER, SEATS] = [9, STRIP].map((size) => ({ first: 0, size, take: size }));
export const STRIP_POOLS = [ORDER, SEATS, ORDER, SEATS, ...Array(STRIP).fill(ORDER), ...COLUMNS_90.map((column) => ({ ...column, take: column.size }))];

/** The six cards of the numbers that were drawn from STRIP_POOLS. */
export function layOutStrip([firstOrder, firstSeats, secondOrder, secondSeats, ...rest]) {
  const first = dealRound(firstOrder, () => 2, STRIP);
  const second = dealRound(secondOrder, (column) => COLUMNS_90[column].size - 8, STRIP);
  const numbers = rest.slice(STRIP);
  return upTo(STRIP).map((card) => {
    const cellsIn = (column) => 1 + first[firstSeats[card]].includes(column) + second[secondSeats[card]].includes(column);
    return fill(dealRound(rest[card], cellsIn, 3), (column, count) => numbers[column].splice(0, count));
  });
}

/** Deals the columns' cells to the seats in turn. Gives each seat's columns. */
function dealRound(order, cellsIn, seats) {
  const hands = upTo(seats).map(() => []);
  let dealt = 0;
  for (const column of order) for (let left = cellsIn(column); left > 0; left--) hands[dealt++ % seats].push(column);
  return hands;
}

/** Sorts in place. On a few numbers this is much faster than `sort`, and a full hall sorts millions of lists. */
export function ascending(numbers) {
  for (let i = 1; i < numbers.length; i++) {
    const number = numbers[i];
    let at = i;
    for (; at > 0 && numbers[at - 1] > number; at--) numbers[at] = numbers[at - 1];
    numbers[at] = number;
  }
  return numbers;
}

/** A card's cells as elements, with a 90-ball card's blanks. `won` has the cells of its completed sets. */
export function cellViews(card, balls, won) {
  const marked = new Set([FREE, ...balls]);
  const view = (cell) => {
    if (cell === undefined) return html("span", {});
    const state = won.includes(cell) ? "won" : marked.has(card[cell]) ? "marked" : "unmarked";
    return html("span", { class: `cell ${state}`, title: state }, card[cell] === FREE ? "★" : card[cell]);
  };
  if (shapeOf(card) !== TICKET_90) return upTo(card.length).map(view);
  const spread = (row) => NINE.map((column) => row.find((cell) => Math.min(Math.floor(card[cell] / 10), 8) === column));
  return TICKET_90.lines.flatMap(spread).map(view);
}

/** The class that gives a card's grid its columns. */
export const columnsClass = (card) => ({ 9: "three", 16: "four", 15: "nine" })[card.length] ?? "";
