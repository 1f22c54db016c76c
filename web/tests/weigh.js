// Fails if the first load is too large, as that of a page built with `--dev` is. It needs no browser.
import { firstLoad, gzipped } from "./first-load.js";

const MOST_BYTES = 1_500_000;

const bytes = gzipped(firstLoad());
console.log(`The first load is ${bytes} bytes, and must stay under ${MOST_BYTES}.`);
process.exitCode = bytes < MOST_BYTES ? 0 : 1;
