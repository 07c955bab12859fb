// A shared draw, ball by ball: a hall's stages and cards, or keno's board.

import { facts, html, note, pill, quoted, table } from "../dom.js";
import { numbersOn, shareOf } from "../fair/shared.js";
import { moment, whole } from "../format.js";
import { cardView } from "../games/hall.js";
import * as keno from "../games/keno.js";
import { money } from "../money.js";
import { ballPlayer } from "./player.js";

/** Also the most that a worker gives values for. */
export const MOST_CARDS_SHOWN = 30;
const MOST_WINNERS_NAMED = 5;
const MOST_WINNERS_LISTED = 10;

/** `called` is what `recomputeDraw` gave. With a `ticket`, its cards or picks are the ones shown. */
export function drawReplay(called, ticket) {
  const scene = called.game ? kenoScene(called, ticket) : hallScene(called, ticket);
  return ballPlayer(called.balls, scene);
}

function kenoScene(called, ticket) {
  const { game, balls } = called;
  const winners = !ticket && kenoWinners(called);
  return (count) => {
    const outcome = keno.outcome([balls.slice(0, count)], ticket ?? {});
    const picture = html("div", { class: "picture" }, keno.board(outcome, ticket ?? {}, game), count === balls.length && winners);
    return { title: ticket ? keno.describe(outcome, ticket) : game.id, picture };
  };
}

function kenoWinners({ record, amountOf, outcomeOf }) {
  const amount = (minor) => quoted(money(minor, record.currency));
  const winners = record.tickets.map((ticket) => ({ ticket, won: amountOf(ticket) })).filter(({ won }) => won > 0n);
  const listed = winners.sort((a, b) => Number(b.won - a.won)).slice(0, MOST_WINNERS_LISTED);
  const row = ({ ticket, won }) => [ticket.number, ticket.picks.join(" "), outcomeOf(ticket).hits.length, amount(ticket.stake_minor), amount(won)];
  return html(
    "div",
    { class: "winners stages stacked" },
    note(`${whole(winners.length)} of ${whole(record.tickets.length)} tickets won.`, listed.length < winners.length && " These won the most."),
    listed.length > 0 && table(["Ticket", "Picks", "Hits", "Staked", "Won"], listed.map(row)),
  );
}

function hallScene(called, ticket) {
  const { record, balls, races: stages, hall } = called;
  const amount = (minor) => quoted(money(minor, record.currency));
  const shown = cardsToShow(called, ticket);
  const sold = record.tickets.flatMap(numbersOn);
  const valuesOf = (number) => record.values?.[sold.indexOf(number)];

  const figure = (number, rows, count) => {
    const won = stages.filter(({ call }) => call <= count).reduce((total, stage) => total + shareOf(stage, number), 0n);
    const value = valuesOf(number)?.[count];
    const worth = Number.isFinite(value) && html("span", { class: "worth" }, "Worth ", amount(estimate(value)));
    const caption = html("figcaption", {}, html("b", {}, `Card ${number}`), won > 0n && pill("good", "Won ", amount(won)), worth);
    return html("figure", {}, caption, cardView(rows, balls.slice(0, count), hall));
  };
  return (count) => {
    const next = stages.find(({ call }) => call > count);
    const rows = stages.map((stage) => [quoted(stage.name), amount(stage.offered), stage.call <= count ? winnersText(stage, balls) : "–"]);
    const picture = html(
      "div",
      { class: "picture" },
      html("div", { class: "stages" }, table(["Stage", "Prize", "Won by"], rows)),
      html("div", { class: "hall" }, shown.map(([number, card]) => figure(number, card, count))),
      shown.length < sold.length && note(`${whole(shown.length)} of the hall's ${whole(sold.length)} cards are shown.`),
      record.values && note("A card's worth is its mean prize from here, by the house's simulation. This page does not check it."),
      html("ol", { class: "balls", "aria-label": "Balls in the order drawn" }, balls.slice(0, count).map((ball) => html("li", {}, ball))),
    );
    return { title: next ? ["Playing for ", quoted(next.name)] : stages.every(({ winners }) => winners.length) ? "Every stage is won" : "The game is over", picture };
  };
}

/** Without the digits that a float would make up in a very large amount. */
const estimate = (value) => BigInt(Math.round(value).toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 12 }));

/** A ticket's own cards. Otherwise all of a small hall's, or a large one's winners. */
const cardsToShow = ({ cards, outcomeOf }, ticket) => (ticket ? outcomeOf(ticket).cards.map((rows, i) => [ticket.number + i, rows]) : [...cards]);

function winnersText({ call, winners }, balls) {
  if (!winners.length) return `nobody, within ${call} calls`;
  const who = winners.length > MOST_WINNERS_NAMED ? `${whole(winners.length)} cards` : `card ${winners.join(", ")}`;
  return `${who}, on call ${call} (ball ${balls[call - 1]})`;
}

const potText = ({ state, jackpot: pot }, amount) =>
  amount(pot.before_minor) + (state === "settled" ? `, ${amount(pot.added_minor)} added, ${amount(pot.paid_minor)} paid, ${amount(pot.after_minor)} left` : "");

export function drawFacts(record) {
  const amount = (minor) => (minor == null ? null : money(minor, record.currency));
  return facts([
    ["Game", record.game],
    ["State", record.cancelled_because ? `cancelled, because ${record.cancelled_because}` : record.state],
    [record.closed_at ? "Closed" : "Closes", moment(record.closed_at ?? record.closes_at)],
    ["Tickets", whole(record.ticket_count)],
    ["Sales", amount(record.sales_minor)],
    ["Prizes", amount(record.prizes_minor)],
    ["Of which guarantees", record.guarantees_minor > 0 ? amount(record.guarantees_minor) : null],
    ["Jackpot", record.jackpot && potText(record, amount)],
    ["Prize cap", amount(record.prize_cap_minor)],
    ["Kept back by the cap", record.cut_minor > 0 ? amount(record.cut_minor) : null],
    ["Only for", record.wallets?.join?.(", ")],
    ["Commitment", record.commitment],
    ["Server seed", record.server_seed],
    ["Tickets' digest", record.tickets_digest],
    ["Beacon round", record.beacon?.round ?? "none"],
    ["Witnesses", record.witnessing?.witnesses.map((key) => key.split("+")[0]).join(", ")],
  ]);
}
