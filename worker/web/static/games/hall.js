// A bingo hall's rules and cards, as docs/draws.md gives them.

import { html } from "../dom.js";
import { drawer } from "../fair/draw.js";
import { plural } from "../format.js";
import { money } from "../money.js";
import { ascending, cellViews, columnsClass, FREE, inRows, layOutStrip, shapeOf, SHAPES, STRIP, STRIP_POOLS } from "./shapes.js";

const HEAD = /^id = "(.+)"\nkind = "hall"\nballs = (30|75|80|90)\nmin_players = \d+\n(strips = true\n)?/;
const STAGE = /^name = "(.+)"\n(?:lines = (\d+)|pattern = \[(.+)\])\n(?:within_calls = (\d+)\n)?share = (\d+)\.(\d\d)\n((?:guaranteed_minor\..+\n)*)/gm;
const JACKPOT = /^\[jackpot\]\npot = "(.+)"\nwithin_calls = (\d+)\nshare = (\d+)\.(\d\d)\n((?:seed_minor\..+\n)*)/m;
const AMOUNT = /\.(\S+) = (\d+)/g;

const byCurrency = (lines) => new Map([...lines.matchAll(AMOUNT)].map(([, currency, minor]) => [currency, BigInt(minor)]));
const cellsIn = (picture) => [...picture.replace(/[^X.]/g, "")].flatMap((mark, cell) => (mark === "X" ? [cell] : []));

/** Reads a hall's rules in their canonical spelling. Any other text gives undefined. */
export function readHall(text) {
  const [, id, balls, strips] = text.match(HEAD) ?? [];
  if (!id) return undefined;
  const shape = SHAPES.get(Number(balls));
  const stages = [...text.matchAll(STAGE)].map(([, name, lines, pictures, calls, percent, hundredths, guarantees]) => ({
    name,
    sets: pictures ? pictures.split(",").map(cellsIn) : shape.lines,
    needed: Number(lines ?? 1),
    within: calls && Number(calls),
    share: BigInt(percent + hundredths),
    least: byCurrency(guarantees),
  }));
  const [, pot, calls, percent, hundredths, seeds] = text.match(JACKPOT) ?? [];
  const jackpot = pot && { pot, within: Number(calls), share: BigInt(percent + hundredths), least: byCurrency(seeds) };
  return { id, balls: shape.balls, shape, strips: Boolean(strips), stages, jackpot };
}

/** Such as "one line 15%, full house 56.66%", with any guarantee in the currency. */
export function sharesText({ stages, jackpot }, currency) {
  const guarantee = (least) => (least ? ` (at least ${money(least, currency)})` : "");
  const prizes = [...stages, ...(jackpot ? [{ ...jackpot, name: "jackpot" }] : [])];
  return prizes.map(({ name, share, least, within }) => `${name} ${Number(share) / 100}%${guarantee(least.get(currency))}${within ? ` within ${within} calls` : ""}`).join(", ");
}

/** Returns the function that deals a ticket's cards. */
export function dealer({ shape, strips }, seed) {
  const draw = drawer(seed, strips ? STRIP_POOLS : shape.pools, "stake");
  return ({ key, number, cards: count }) => {
    const cards = [];
    for (let at = 0; at < count; at += strips ? STRIP : 1) {
      const drawn = draw(key, number + at);
      cards.push(...(strips ? layOutStrip(drawn) : [shape.layOut(drawn)]));
    }
    return cards.slice(0, count);
  };
}

/** A card as an event has it. */
export const asRows = (card) => inRows(card, shapeOf(card));

/** The call that ends each stage, and its winning cards, among those entered so far. Cards are entered in the order sold. */
export class Race {
  #callOf = [];
  #rules;

  constructor(hall, balls) {
    [FREE, ...balls].forEach((ball, call) => (this.#callOf[ball] = call));
    this.#rules = hall.stages;
    this.stages = hall.stages.map(({ name, within }) => ({ name, call: within ?? Infinity, winners: [] }));
  }

  enter(number, card) {
    const completion = (set) => set.reduce((last, cell) => Math.max(last, this.#callOf[card[cell]]), 0);
    let [known, completed] = [];
    this.stages.forEach((stage, i) => {
      const { sets, needed } = this.#rules[i];
      if (sets !== known) [known, completed] = [sets, ascending(sets.map(completion))];
      const call = completed[needed - 1];
      if (call < stage.call) Object.assign(stage, { call, winners: [] });
      if (call === stage.call) stage.winners.push(number);
    });
  }
}

/** Each stage's share of the sales, and its prize if it is won. The running total is rounded down. */
export function prizesOf(hall, sales, currency) {
  let shares = 0n;
  return hall.stages.map(({ share, least }) => {
    const before = (sales * shares) / 10_000n;
    shares += share;
    const part = (sales * shares) / 10_000n - before;
    return { part, prize: part < least.get(currency) ? least.get(currency) : part };
  });
}

/** The pot after the house's seed and the draw's part have joined it, and the `last` stage has played for it. */
export function potOf({ jackpot }, before, sales, currency, last) {
  const seed = jackpot.least.get(currency) ?? 0n;
  const added = (seed > before ? seed - before : 0n) + (sales * jackpot.share) / 10_000n;
  const paid = last.winners.length && last.call <= jackpot.within ? before + added : 0n;
  return { before, added, paid, after: before + added - paid };
}

export const describe = ({ cards }) => `${plural(cards.length, "card")} in a hall`;

export const board = ({ cards, balls }) => html("div", { class: "hall" }, cards.map((rows) => cardView(rows, balls)));

/** With the `hall`, it lights the completed sets of its stages. Without, the completed lines. */
export function cardView(rows, balls, hall) {
  const [card, marked] = [rows.flat(), new Set([FREE, ...balls])];
  const sets = hall?.stages.flatMap((stage) => stage.sets) ?? shapeOf(card).lines;
  const won = sets.filter((set) => set.every((cell) => marked.has(card[cell]))).flat();
  return html("div", { class: `ticket ${columnsClass(card)}` }, cellViews(card, balls, won));
}
