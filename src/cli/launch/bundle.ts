import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';

const SOURCE = 'check.bundle.js';

/** Where the build puts `check` as one function, and the bytecode that its Node made of that. */
export function bundleIn(folder: string): { source: string; bytecode: string } {
  const { version, platform, arch } = process;
  return {
    source: join(folder, SOURCE),
    bytecode: join(folder, `check.${version}-${platform}-${arch}.bytecode`),
  };
}

/** Runs the bundle: from its bytecode under the Node that built it, and from source under others. */
export function runBundle(folder: string, require: NodeJS.Require): Script {
  const { source, bytecode } = bundleIn(folder);
  const script = new Script(readFileSync(source, 'utf8'), {
    filename: SOURCE,
    cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
  });
  script.runInThisContext()(require, pathToFileURL(source).href);
  return script;
}
