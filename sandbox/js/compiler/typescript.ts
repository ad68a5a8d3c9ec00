// Loads the TypeScript compiler through V8's code cache.

import vm from "node:vm";
import type * as TypeScript from "typescript";

const [library = "", cacheFolder = ""] = Deno.args;
const { readFileSync, readTextFileSync, writeFileSync, renameSync, makeTempFileSync } = Deno;
const cacheFile = `${cacheFolder}/typescript.v8`;

function readCache(): Uint8Array | undefined {
  try {
    return readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

const cachedData = readCache();
// Without `process` and `require` the compiler has no system of its own, and sees only the files that we show it.
const script = new vm.Script(`(function (module, process, require) {${readTextFileSync(library)}\n})`, { cachedData });
const loaded = { exports: {} };
script.runInThisContext()(loaded);

export const ts = loaded.exports as typeof TypeScript;

export const libraryFolder: string = library.slice(0, library.lastIndexOf("/"));

let stale = cachedData === undefined || script.cachedDataRejected === true;

/** Call this after some real work: the cache then holds the functions that V8 compiled lazily, too. */
export function saveCodeCache(): void {
  if (!stale) return;
  stale = false;
  const draft = makeTempFileSync({ dir: cacheFolder });
  writeFileSync(draft, script.createCachedData());
  renameSync(draft, cacheFile);
}
