// "One round": seeds from the form or from a link.

import { byId, html } from "../dom.js";
import { commitment } from "../fair/draw.js";
import { amountDue, numbersOf, unknown, verifyCommitment } from "../fair/verify.js";
import { multiplier } from "../format.js";
import { kindOf } from "../games/kinds.js";
import { money } from "../money.js";
import { bare } from "../pasted.js";
import { box } from "../views/verdict.js";
import { readCount, readHash, readPicks, readSeed, readStake } from "./fields.js";
import { replayView } from "./round.js";

const FIELDS = ["game", "server_seed", "commitment", "client_seed", "nonce", "picks"];
const PROMPT = "Enter a round's seeds to watch it drawn again, ball by ball.";
const VERDICTS = new Map([
  [true, ["good", "The seed is the one that was committed to"]],
  [false, ["bad", "This seed does not match the commitment"]],
  [null, ["wary", "Drawn, but the seed was not checked"]],
]);

class FieldProblem extends Error {
  constructor(field, message) {
    super(message);
    this.field = field;
  }
}

export class SeedsForm {
  #games;
  // A link's values stand until they are edited, since an input drops a seed's line breaks.
  #linked = new Map();

  constructor(games) {
    this.#games = games;
    byId("game").append(...[...games.keys()].map((id) => html("option", { value: id }, id)));
    byId("seeds-form").addEventListener("input", ({ target }) => {
      for (const name of [target.id, "stake_minor"]) this.#linked.delete(name);
      this.#reset();
    });
    byId("seeds-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#draw();
    });
    this.#reset();
  }

  /** Fills the form from a link's fragment, and draws its round. */
  follow(link) {
    this.#linked = new Map(link);
    for (const name of FIELDS) byId(name).value = link.get(name) ?? "";
    this.#draw();
  }

  #typed = (name) => this.#linked.get(name) ?? byId(name).value;

  /** No verdict stays beside values that it was not made from. */
  #reset() {
    for (const name of FIELDS) byId(name).removeAttribute("aria-invalid");
    byId("picks-field").hidden = !kindOf(this.#games.get(byId("game").value))?.takesPicks;
    byId("drawn").replaceChildren(html("p", { class: "empty" }, PROMPT));
  }

  #draw() {
    this.#reset();
    try {
      const game = this.#games.get(this.#typed("game"));
      if (!game) throw new FieldProblem("game", this.#typed("game") ? "This page does not have that game. Ask the operator for a newer copy" : "Choose the game");
      const bet = { ...readBet(this.#typed, game), stake_minor: readStake(this.#linked.get("stake_minor")), currency: this.#linked.get("currency") };
      byId("drawn").replaceChildren(verdictView(bet, game), ...replayView(bet, game));
    } catch (problem) {
      if (!(problem instanceof FieldProblem)) throw problem;
      byId(problem.field).setAttribute("aria-invalid", true);
      byId("drawn").replaceChildren(box("wary", "Nothing was drawn", [unknown(problem.message)]));
    }
    byId("drawn").focus();
  }
}

function readBet(typed, game) {
  const need = (field, value, problem) => {
    if (value === undefined || value === "") throw new FieldProblem(field, problem);
    return value;
  };
  const seed = need("server_seed", readSeed(typed("server_seed")), "Enter the server seed, of up to 1,024 characters");
  const given = bare(typed("commitment"));
  const hash = given ? need("commitment", readHash(given), "A commitment has 64 characters, from 0 to 9 and a to f") : undefined;
  const bet = {
    // Spaces may be part of a seed, so they go only if the commitment proves that they are not.
    server_seed: commitment(bare(seed)) === hash ? bare(seed) : seed,
    server_seed_hash: hash,
    client_seed: need("client_seed", readSeed(typed("client_seed")), "Enter the client seed, exactly as the bet had it"),
    nonce: need("nonce", readCount(bare(typed("nonce"))), "The nonce must be a whole number from 0 to 9007199254740991"),
  };
  if (!kindOf(game).takesPicks) return bet;
  const picks = need("picks", readPicks(typed("picks")), "Write the picks as numbers, such as 3 11 26");
  const problem = kindOf(game).picksProblem(picks, game);
  if (problem) throw new FieldProblem("picks", problem);
  return { ...bet, picks };
}

function verdictView(bet, game) {
  const kind = kindOf(game);
  const outcome = kind.outcome(numbersOf(bet, game), bet);
  const pay100 = kind.pay100(outcome, game, bet);
  const check = bet.server_seed_hash ? verifyCommitment(bet) : unknown("Enter the commitment to check that the seed was fixed before you played");
  const amount = (minor) => money(minor, bet.currency?.match(/^[A-Z0-9]{2,12}$/)?.[0]);
  const winnings = bet.stake_minor && pay100 > 0 ? `: ${amount(amountDue(bet.stake_minor, pay100))} for a stake of ${amount(bet.stake_minor)}` : "";
  const result = `${kind.describe(outcome, bet)}, which pays ${pay100 ? multiplier(pay100) : "nothing"}${winnings}.`;
  const advice = [
    "Compare the balls and the prize with what you were shown, and the commitment with the one that you saw before you played.",
    bare(bet.client_seed) !== bet.client_seed && " The client seed has spaces or quotes around it, and they change the draw.",
  ];
  return box(...VERDICTS.get(check.passed), check.passed ? [] : [check], html("p", { class: "outcome" }, result), html("p", { class: "trust" }, advice));
}
