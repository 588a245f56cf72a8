/** The release of each Pulsar version that the sandbox runs, oldest first. */
export const PULSAR_VERSIONS = ['3.0.7', '3.3.6', '4.0.8', '4.2.4', '5.0.2'] as const;

export type PulsarVersion = (typeof PULSAR_VERSIONS)[number];

export const DEFAULT_VERSION: PulsarVersion = '4.2.4';

/** The one proxy that the sandbox runs. It works in front of every version's broker. */
export const PROXY_VERSION: PulsarVersion = '4.0.8';

/** Finds the release that `text` names, in full (`4.2.4`) or by its line (`4.2`). */
export function findVersion(text: string): PulsarVersion | undefined {
  return PULSAR_VERSIONS.find((version) => text === version || text === lineOf(version));
}

/** `4.2` for `4.2.4`. */
export function lineOf(version: PulsarVersion): string {
  return version.slice(0, version.lastIndexOf('.'));
}

/** Whether `version` is the release or of the line `floor`, or a later one. */
export function atLeast(version: PulsarVersion, floor: string): boolean {
  return version.localeCompare(floor, 'en', { numeric: true }) >= 0;
}
