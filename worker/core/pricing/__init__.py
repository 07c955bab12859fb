"""Values a card in mid-draw, alone against a paytable or among the cards of a hall.

It reads only balls that are already public, never a seed, and it decides no payout. The odds of a
whole round are in `worker.core.games`, and a hall's actual prizes are decided in
`worker.core.draws`.
"""
