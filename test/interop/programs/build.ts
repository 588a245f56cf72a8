// Each function fetches and builds what a program needs, once, and gives its command.
import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findJava } from '../../../src/sandbox/index.ts';
import { VERSION } from '../../broker/harness.ts';
import { once, pythonWith, runTool } from '../tools.ts';

const PYTHON_CLIENT = 'pulsar-client==3.13.0';

const source = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export async function pythonProgram() {
  return [...(await pythonWith(PYTHON_CLIENT)), source('client.py')];
}

export async function goProgram() {
  const folder = source('go');
  const files = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  const binary = await once('go-client', files, (output) =>
    runTool(
      ['go', 'build', '-C', folder, '-buildvcs=false', '-o', output],
      'install Go 1.24 or newer',
    ),
  );
  return [binary];
}

/** `name` is that of a class in `java/`. */
export async function javaProgram(name: string, jars: string[], flags: string[] = []) {
  const java = findJava(VERSION).command;
  const files = ['Requests', name].map((it) => source(`java/${it}.java`));
  const inputs = [java, ...jars, ...files.map((file) => readFileSync(file, 'utf8'))];
  const javac = [join(dirname(java), 'javac'), '-proc:none', '-cp', jars.join(delimiter)];
  const classes = await once(`${name}-classes`, inputs, (output) =>
    runTool([...javac, '-d', output, ...files], 'install a JDK, 17 or newer'),
  );
  return [
    java,
    '-XX:TieredStopAtLevel=1',
    ...flags,
    '-cp',
    [classes, ...jars].join(delimiter),
    name,
  ];
}
