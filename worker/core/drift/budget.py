"""The one false-alarm budget, for everything together: by default 1% per million honest rounds.

Think of each state key as a gambler's accounts, one for each fault that it suspects. Every round
pays PER_ROUND in all into the accounts that watch it, split by the shares below. An account bets
all it holds on its fault: it is multiplied by q(amount) / p(amount), where p is the round's honest
distribution and q the faulty one. A key raises its alarm when its accounts hold 1. (This is a
mixture of Shiryaev-Roberts statistics with its threshold scaled to 1.)

Proof sketch. "Honest" means that a round's amount follows p given all that came before it and its
own stake, table, wallet, player and currency. q is chosen from those things alone, so the factor
has mean 1 however stakes react to results. Hence the sum over all keys, less all that was paid in,
is a supermartingale. Each alarm freezes at least 1 of that sum, so by optional stopping the
expected number of alarms in n rounds, and with it the chance of any, is at most n * PER_ROUND.
A round pays into one game, one wallet and one player, so their number does not matter. Nothing
assumes a time to look. Throwing money away is always allowed, which covers deleting a key, paying
in late, and keeping only an account's best deposit. A missing or refunded round counts as a round.

Honest play ruins old deposits and each round brings a new one, so a long honest past builds up no
credit that a fault must first work off.

PER_ROUND is only the default of the checks' `per_round`, which may differ from one batch to the
next with the same state. No deposit then exceeds what the largest of them would have paid in, so
the bound holds with that one. Accounts keep what was paid in before a change. The player check and
`unknown_rate` store no deposit, and value all their evidence at the current one.
"""

ROUNDS_PER_FALSE_ALARM = 10**8
PER_ROUND = 1 / ROUNDS_PER_FALSE_ALARM

OUTCOMES = 0.3
RETURN = 0.1
STAKE_DEPENDENCE = 0.2
PLAYER = 0.3
MISSING_NONCES = 0.05
REFUNDED_ROUNDS = 0.05

# Outcomes and return are watched twice: over the game, and over the round's wallet.
SCOPES = 2
