// A kind of game is a module that exports:
//   counted                        what its paytable counts, as a heading
//   takesPicks                     whether the player chooses numbers
//   picksProblem(picks, game)      why these picks cannot be played, or undefined
//   outcome(numbers, payout, game) the round, from each pool's numbers; the last pool may be cut short
//   count(outcome)                 the number that its paytable counts
//   paytable(game, payout)         the multipliers in hundredths, by count, or undefined if no table fits
//   pay100(outcome, game, payout)  its multiplier in hundredths, or undefined if no table fits
//   describe(outcome, payout)      a few words on the result
//   board(outcome, payout, game)   its picture

import * as bingo from "./bingo.js";
import * as keno from "./keno.js";

const KINDS = new Map([["bingo", bingo], ["keno", keno]]);

export const kindOf = (game) => KINDS.get(game?.kind);

/** Leaves out the halls, which have no round of one bet. */
export const soloGames = (games) => new Map([...games].filter(([, game]) => kindOf(game)));
