// The cap on what a keno draw pays in all, as docs/draws.md gives it.

const total = (tickets, field) => tickets.reduce((sum, ticket) => sum + ticket[field], 0n);

/** What each ticket that the cap cuts is paid, by its number. A winner has its `number`, `stake`, `pay100` and whole `prize`. */
export function cutAmounts(winners, cap) {
  if (total(winners, "prize") <= cap) return new Map();
  let [left, cut] = [cap, winners];
  for (const lowest of [...new Set(winners.map(({ pay100 }) => pay100))].sort((a, b) => a - b)) {
    if (BigInt(lowest) * total(cut, "stake") > 100n * left) break;
    left -= total(cut.filter(({ pay100 }) => pay100 === lowest), "prize");
    cut = cut.filter(({ pay100 }) => pay100 !== lowest);
  }
  const stakes = total(cut, "stake");
  const amounts = new Map(cut.map(({ number, stake }) => [number, (left * stake) / stakes]));
  let odd = Number(left - [...amounts.values()].reduce((sum, amount) => sum + amount, 0n));
  while (odd > 0) {
    cut = cut.filter(({ number, prize }) => amounts.get(number) < prize);
    for (const { number } of cut.slice(0, odd)) amounts.set(number, amounts.get(number) + 1n);
    odd -= Math.min(odd, cut.length);
  }
  return amounts;
}
