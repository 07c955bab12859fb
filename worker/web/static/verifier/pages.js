// Whether a history's pages follow on from one another, and have the rows that they were sent with.

import { money } from "../money.js";
import { readAmount } from "./fields.js";
import { addUp, creditOf } from "./sums.js";

const WHERE = "Add every page, from the newest to the one whose cursor is null";

/** What is missing from these pages, as sentences. */
export function pageWarnings(pages) {
  const given = new Set(pages.map(({ after }) => after));
  const promised = new Set(pages.map(({ cursor }) => cursor));
  const hasLast = pages.some(({ cursor }) => !cursor);
  // A page that was saved from release 0.2.0 has no sums, and does not say which page it follows.
  const lacksOlder = pages.some(({ cursor, sums }) => cursor && (sums ? !given.has(cursor) : !hasLast));
  const lacksNewer = pages.some(({ after }) => after && !promised.has(after));
  const lacking = lacksOlder && lacksNewer ? "pages in the middle" : lacksOlder ? "older pages" : lacksNewer && "newer pages";
  return [...(lacking ? [`This history has ${lacking}, which were not given. ${WHERE}`] : []), ...new Set(pages.flatMap(pageProblems))];
}

function pageProblems({ bets, sums }) {
  if (!Array.isArray(sums)) return [];
  const rows = bets.filter(Boolean);
  if (new Set(rows.map(({ wallet_id, player_id }) => JSON.stringify([wallet_id, player_id]))).size > 1) {
    return ["A page of one player's history names several players or wallets. Download it again"];
  }
  const found = addUp(rows.map((row) => ({ currency: row.currency, stake: readAmount(row.stake_minor), credit: creditOf(row) })));
  const stated = sums.map((sum) => ({ currency: sum?.currency, bets: sum?.bets, stake: sum?.stake_minor, credit: sum?.credited_minor }));
  const [own, said] = [found, stated].map((list) => list.map(described));
  const [only, missing] = [own.filter((text) => !said.includes(text)), said.filter((text) => !own.includes(text))];
  if (!only.length && !missing.length) return [];
  const listed = (texts) => texts.join("; ") || "no such bets";
  return [`A page was changed after it was made. It should have ${listed(missing)}, but has ${listed(only)}. Download it again, and compare`];
}

const described = ({ currency, bets, stake, credit }) =>
  `${bets} ${bets === 1 ? "bet" : "bets"} with ${money(String(stake), currency)} staked and ${money(String(credit), currency)} credited`;
