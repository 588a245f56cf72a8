import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';

// By its name, since the build moves this code into files at several depths.
const manifestFile = createRequire(import.meta.url).resolve('beamgate/package.json');

export const PACKAGE_FOLDER = dirname(manifestFile);

export const MANIFEST: { version: string; description: string } = JSON.parse(
  readFileSync(manifestFile, 'utf8'),
);
