// Judges the beacon in a draw's record, as `fairsettle verify --draw` does.

import { whole } from "../format.js";
import { hasSigned, isValidKey } from "./bls/signature.js";
import { commitment } from "./draw.js";
import { fail, pass, unknown } from "./verify.js";

// The SHA-256 of its public key, genesis and period, with spaces between. No other chain is known,
// not even the one in the worker's settings: the house could hold that one's secret key.
const QUICKNET = "b7233f87642a053d93de1626c1c6349ce15211159682dcd082fa5ff5888bf5b7";
const QUICKNET_TIMING = { genesis: 1692803367, period_seconds: 3 };
const FAR_OFF_MS = 3_600_000;

const sha256 = commitment;
const isQuicknet = (chain) => sha256(`${chain.public_key} ${chain.genesis} ${chain.period_seconds}`) === QUICKNET;

export const dueAt = (chain, round) => 1000 * (chain.genesis + (round - 1) * chain.period_seconds);

/** For a settled draw: whether its balls rest on a signature that nobody could know at the close. */
export function beaconCheck({ beacon, closes_at, closed_at }) {
  if (!beacon) return unknown("The draw had no beacon, so someone at the house could have foreseen the balls while tickets were on sale");
  const { chain, round, latest_at_close: latest } = beacon;
  const isSigned = (signed) => hasSigned(chain.public_key, signed.round, signed.signature);
  if (latest && !(latest.round + 1 < round)) return fail("The beacon's round may have been out at the close");
  const delayMs = dueAt(chain, round) - Math.max(Date.parse(closes_at), Date.parse(closed_at));
  if (!(delayMs > 0)) return fail("The beacon's round was due before the close");
  if (!isSigned(beacon)) return fail(`The signature is not the beacon's for round ${round}, so the house could have chosen the balls`);
  if (latest && !isSigned(latest)) return fail("The beacon did not sign the round that the record names as the latest at the close");
  if (isQuicknet(chain)) return pass(`The public beacon, drand's quicknet, signed round ${round}, which was due ${whole(Math.ceil(delayMs / 1000))} seconds after the close`);
  return unknown(
    "The beacon is not drand's quicknet, and whoever has its key could foresee the balls. Its signature is right. " +
      `Compare its genesis ${chain.genesis}, its period ${chain.period_seconds} and its key \`${chain.public_key}\` with what that beacon's makers publish`,
  );
}

/** A draw that has closed may be cancelled only if it named a chain that would never give its round. */
export function lateCancelCheck({ beacon, decided_at }) {
  const groundless = fail("The draw was cancelled after its close, and nothing shows that it could not have played");
  if (!beacon || beacon.signature || beacon.latest_at_close || isQuicknet(beacon.chain)) return groundless;
  const { chain, round, real_chain: real } = beacon;
  if (!isValidKey(chain.public_key)) return unknown("The draw was cancelled after its close, and could never have played: its beacon's key is not a valid key");
  if (!real || (isQuicknet({ ...chain, ...QUICKNET_TIMING }) && !isQuicknet(real))) return groundless;
  const isSameTiming = chain.genesis === real.genesis && chain.period_seconds === real.period_seconds;
  const isFarOff = dueAt(real, round) > Date.parse(decided_at) + FAR_OFF_MS;
  if (!(chain.public_key === real.public_key ? !isSameTiming && isFarOff : isSameTiming)) return groundless;
  const source = isQuicknet(real) ? "drand's quicknet" : "one that a relay named. Compare `real_chain` with what its makers publish";
  return unknown(`The draw was cancelled after its close, for naming a wrong chain. The real chain is ${source}`);
}
