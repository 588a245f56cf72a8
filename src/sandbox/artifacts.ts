import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { SandboxError } from './error.ts';

const PACKAGE = new URL('../../', import.meta.url);

function built(path: string): string {
  const file = fileURLToPath(new URL(`dist/${path}`, PACKAGE));
  if (!existsSync(file)) throw new SandboxError(`\`${file}\` is missing`, 'run `npm run build`');
  return file;
}

/** The packaged agent, as operators install it. */
export function agentJar(): string {
  const manifest: { version: string } = JSON.parse(
    readFileSync(new URL('package.json', PACKAGE), 'utf8'),
  );
  return built(`agent/beamgate-agent-pulsar-${manifest.version}.jar`);
}

export function driverJar(): string {
  return built('sandbox/driver.jar');
}

export function examplePath(name: string): string {
  return fileURLToPath(new URL(`examples/${name}`, PACKAGE));
}

/** The compiled `beamgate` command. */
export function cliScript(): string {
  return built('cli/main.js');
}
