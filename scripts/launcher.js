// Builds the `beamgate` command from the compiled TypeScript; src/cli/launch/beamgate.ts says why.

import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { ROOT } from './steps.js';

const CLI = join(ROOT, 'dist/cli');

/** @type {typeof import('../src/cli/launch/bundle.ts')} */
const { bundleIn, runBundle } = await import(pathToFileURL(join(CLI, 'launch/bundle.js')).href);
const { source, bytecode } = bundleIn(CLI);

// V8 would take old bytecode for that of any source of the same length.
for (const name of readdirSync(CLI)) if (name.endsWith('.bytecode')) rmSync(join(CLI, name));

await build({
  entryPoints: [join(CLI, 'launch/check.js')],
  outfile: source,
  bundle: true,
  minify: true,
  platform: 'node',
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: '(function (require, bundleUrl) {"use strict";' },
  footer: { js: '})' },
});
await build({
  entryPoints: [join(CLI, 'launch/beamgate.js')],
  outfile: join(CLI, 'beamgate.cjs'),
  bundle: true,
  platform: 'node',
  external: [join(CLI, 'main.js')],
});
chmodSync(join(CLI, 'beamgate.cjs'), 0o755);

// V8 compiles a function when it is first called, so the bytecode is taken after a real check.
const question = '--user alice --access produce --resource sales/orders/eu'.split(' ');
process.argv.splice(2, Infinity, 'check', '-f', join(ROOT, 'examples/policies.yaml'), ...question);
const script = runBundle(CLI, createRequire(source));
process.once('beforeExit', () => writeFileSync(bytecode, script.createCachedData()));
