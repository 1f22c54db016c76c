/** What the browser keeps for this site. */

/** Starts every key, since several sites can share one origin, as on GitHub Pages. */
export const SITE = `lockstep ${new URL(".", location.href).pathname} `;

/** A choice that was last made in this tab, or else in any. */
export function recall(name: string): string | undefined {
  const key = SITE + name;
  return quietly(() => sessionStorage.getItem(key) ?? localStorage.getItem(key)) ?? undefined;
}

export function remember(name: string, choice: string): void {
  quietly(() => sessionStorage.setItem(SITE + name, choice));
  quietly(() => localStorage.setItem(SITE + name, choice));
}

/** A browser may refuse all storage. The user hears of that when there is something to lose. */
export function quietly<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
