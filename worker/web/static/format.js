/** Through BigInt, since an amount may have 30 digits. */
export const whole = (digits) => BigInt(digits).toLocaleString("en");

export const percent = (ratio, places = 2) => (ratio == null ? "–" : `${(ratio * 100).toFixed(places)}%`);

export const points = (ratio) => (ratio == null ? "–" : `± ${(ratio * 100).toFixed(2)}`);

export const multiplier = (pay100) => `×${pay100 / 100}`;

export const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

export const moment = (time) => `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
