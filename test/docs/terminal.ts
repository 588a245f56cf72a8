import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { cliScript } from '../../src/sandbox/artifacts.ts';
import { run } from '../../src/sandbox/child.ts';

/** Times, and the counts that depend on timing. */
const VARYING = /\d{4}-\d\d-\d\dT[\d:.]+Z|(?<=evision )\d+|\d+(?= recorded use)/g;

/** A reader's shell, in which `beamgate` is this build's command. */
export class Terminal {
  readonly #folder: string;
  readonly #env: Record<string, string | undefined>;
  #setUp = '';

  constructor(folder: string, env = {}) {
    const bin = join(folder, '.bin');
    mkdirSync(bin, { recursive: true });
    symlinkSync(cliScript(), join(bin, 'beamgate'));
    const PATH = [bin, dirname(process.execPath), process.env.PATH].join(delimiter);
    this.#folder = folder;
    this.#env = { ...process.env, PATH, ...env };
  }

  /** Has these lines, which set variables or define functions, hold for all later commands. */
  setUp(lines: string) {
    this.#setUp += `${lines}\n`;
  }

  /** Runs lines up to the first that fails. The output includes standard error. */
  async run(lines: string) {
    const script = `exec 2>&1; set -e -o pipefail; cd "$0"\n${this.#setUp}${lines}`;
    const { code, stdout } = await run(['bash', '-c', script, this.#folder], this.#env);
    return { code, output: stdout };
  }

  /**
   * Does as a page says: saves each block that begins with a file's name, and expects each command
   * after a `$` to print what is shown. Gives the number of those commands.
   */
  async follow(blocks: { language: string; text: string }[]) {
    let commands = 0;
    for (const { language, text } of blocks) {
      const file = /^(?:#|\/\/) (\S+)\n/.exec(text)?.[1];
      if (file) writeFileSync(join(this.#folder, file), text);
      if (language !== 'console') continue;
      for (const [, line, shown] of text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
        const printed = async () => (await this.run(line)).output.replace(VARYING, '…');
        // Events reach the server a moment after their requests.
        const check = line.startsWith('beamgate audit')
          ? expect.poll(printed)
          : expect(await printed(), line);
        await check.toBe(shown.replace(VARYING, '…'));
        commands++;
      }
    }
    return commands;
  }
}
