// A kind of game is a module that exports:
//   counted                        what its paytable counts, as a heading
//   outcome(numbers, payout)       the round, from each pool's numbers
//   pay100(outcome, game, payout)  its multiplier in hundredths
//   describe(outcome)              a few words on the result
//   board(outcome, payout)         its picture

import * as bingo from "./bingo.js";

const KINDS = new Map([["bingo", bingo]]);

export const kindOf = (game) => KINDS.get(game?.kind);
