// Ids as people paste them: with spaces, quotes or invisible marks around them.

const AROUND = /^[\s\p{Cf}"'`“”‘’]+|[\s\p{Cf}"'`“”‘’]+$/gu;

export const bare = (text) => text.replace(AROUND, "");

/** An id may really begin or end with a space, so it is tried as typed first. */
export async function findPasted(text, find, isEmpty = () => false) {
  if (bare(text) === text || !bare(text)) return find(text);
  const found = await find(text).catch((error) => {
    if (error.status !== 400 && error.status !== 404) throw error;
  });
  return found && !isEmpty(found) ? found : find(bare(text));
}
