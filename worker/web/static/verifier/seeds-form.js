// "One round": seeds from the form or from a link.

import { byId, html } from "../dom.js";
import { unknown } from "../fair/verify.js";
import { kindOf } from "../games/kinds.js";
import { bare } from "../pasted.js";
import { box } from "../views/verdict.js";
import { FieldProblem, readCount, readNumbers, readPicks, readSeed, readStake } from "./fields.js";
import { readLink } from "./link.js";
import { provenReading, readCommitment } from "./repair.js";
import { FEWEST_BALLS, roundView } from "./round-verdict.js";

const FIELDS = ["game", "server_seed", "commitment", "client_seed", "nonce", "picks", "shown"];
const PROMPT = "Enter a round's seeds to watch it drawn again, ball by ball.";
const BROKEN_LINK = "This link was cut short or changed. Copy all of it, or enter the bet's values yourself";

export class SeedsForm {
  #games;
  // A link's values stand until they are edited, since an input drops a seed's line breaks.
  #linked = new Map();
  #linkState;

  constructor(games) {
    this.#games = games;
    byId("game").append(...[...games.keys()].map((id) => html("option", { value: id }, id)));
    byId("seeds-form").addEventListener("input", ({ target }) => {
      if (target.id !== "shown") {
        for (const name of [target.id, "stake_minor"]) this.#linked.delete(name);
        this.#linkState = undefined;
      }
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
    ({ values: this.#linked, state: this.#linkState } = readLink(link));
    this.#linked.delete("shown");
    for (const name of FIELDS) byId(name).value = this.#linked.get(name) ?? "";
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
      if (this.#linkState === "broken") throw new FieldProblem(undefined, BROKEN_LINK);
      const game = this.#games.get(this.#typed("game"));
      if (!game) throw new FieldProblem("game", this.#typed("game") ? "This page does not have that game. Ask the operator for a newer copy" : "Choose the game");
      const { repair, ...seeds } = readSeeds(this.#typed);
      const bet = { ...seeds, ...readBet(this.#typed, game), stake_minor: readStake(this.#linked.get("stake_minor")), currency: this.#linked.get("currency") };
      byId("drawn").replaceChildren(...roundView(bet, game, { shown: readShown(this.#typed, game), repair, link: this.#linkState }));
    } catch (problem) {
      if (!(problem instanceof FieldProblem)) throw problem;
      byId(problem.field)?.setAttribute("aria-invalid", true);
      byId("drawn").replaceChildren(box("wary", "Nothing was drawn", [unknown(problem.message)]));
    }
    byId("drawn").focus();
  }
}

function need(field, value, problem) {
  if (value === undefined || value === "") throw new FieldProblem(field, problem);
  return value;
}

function readSeeds(typed) {
  const seed = need("server_seed", readSeed(typed("server_seed")), "Enter the server seed, of up to 1,024 characters");
  const given = typed("commitment");
  if (!bare(given)) return { server_seed: seed };
  const reading = provenReading(seed, given);
  if (reading) return { server_seed: reading.seed, server_seed_hash: reading.hash, repair: reading.note };
  return { server_seed: seed, server_seed_hash: need("commitment", readCommitment(given), "A commitment has 64 characters, from 0 to 9 and a to f") };
}

function readBet(typed, game) {
  const bet = {
    client_seed: need("client_seed", readSeed(typed("client_seed")), "Enter the client seed, exactly as the bet had it"),
    nonce: need("nonce", readCount(bare(typed("nonce"))), "The nonce must be a whole number from 0 to 9007199254740991"),
  };
  if (!kindOf(game).takesPicks) return bet;
  const picks = need("picks", readPicks(typed("picks")), "Write the picks as numbers, such as 3 11 26");
  const problem = kindOf(game).picksProblem(picks, game);
  if (problem) throw new FieldProblem("picks", problem);
  return { ...bet, picks };
}

function readShown(typed, game) {
  const shown = need("shown", readNumbers(typed("shown")), "Write the balls as numbers, such as 29 8 16");
  const { take } = game.pools.at(-1);
  if (!shown.length || shown.length >= Math.min(take, FEWEST_BALLS)) return shown;
  throw new FieldProblem("shown", `Enter all ${take} balls, or at least the first ${FEWEST_BALLS} in the order drawn`);
}
