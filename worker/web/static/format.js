// Numbers and times as text. What a damaged row holds in place of one is shown as it is.

export const isWhole = (digits) => /^-?[0-9]+$/.test(digits);

/** Through BigInt, since an amount may have 30 digits. */
export const whole = (digits) => (isWhole(digits) ? BigInt(digits).toLocaleString("en") : String(digits));

export const percent = (ratio, places = 2) => (ratio == null ? "–" : `${(ratio * 100).toFixed(places)}%`);

export const points = (ratio) => (ratio == null ? "–" : `± ${(ratio * 100).toFixed(2)}`);

export const multiplier = (pay100) => `×${pay100 / 100}`;

export const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

export const plural = (count, noun) => `${count || "No"} ${noun}${count === 1 ? "" : "s"}`;

export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

export function moment(time) {
  const written = new Date(time).toJSON();
  return written ? `${written.slice(0, 19).replace("T", " ")} UTC` : String(time);
}

/** Leaves out the date if it is today's. */
export const clock = (time) => moment(time).replace(moment(Date.now()).slice(0, 11), "");
