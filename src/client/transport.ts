import { API_ROOT, ENDPOINTS } from '../api/endpoints.ts';
import type { Answer, Body, Endpoint, ErrorBody, Params, Query } from '../api/index.ts';

export interface ClientOptions {
  /** The server's address, such as `https://beamgate.example.com`. */
  url: string;
  /** An API token or an OIDC access token. Without one, a browser's session cookie serves. */
  token?: string;
  fetch?: typeof fetch;
  /** Sees each answer before it is read. */
  onAnswer?: (response: Response, method: string) => void;
  /** Sees each error before it is thrown, and may return another to throw in its place. */
  onError?: (error: ApiError) => Error | undefined;
}

/** The values for an endpoint's path, and its query and its body. */
type Input<E extends Endpoint> = Params<E> & {
  query?: Query<E>;
  body?: Body<E>;
  signal?: AbortSignal;
};

/** The server turned a request down or, with status 0 and code `unreachable`, did not answer. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly status: number;
  readonly code: string;
  readonly hint: string | undefined;
  /** For code `invalid`: each mistake, with its path in the request's body. */
  readonly problems: NonNullable<ErrorBody['error']['problems']>;

  constructor(status: number, { code, message, hint, problems = [] }: ErrorBody['error']) {
    super(message);
    this.status = status;
    this.code = code;
    this.hint = hint;
    this.problems = problems;
  }
}

/** What it means when an error with this status is not the server's own. */
const PROXY_LIMITS = new Map<number, ErrorBody['error']>([
  [
    413,
    {
      code: 'invalid',
      message: 'a proxy in front of the server refused the request as too large (HTTP 413)',
      hint: 'nothing was changed; let that proxy pass request bodies of up to 256 MiB',
    },
  ],
  [
    504,
    {
      code: 'unavailable',
      message: 'a proxy in front of the server stopped waiting for its answer (HTTP 504)',
      hint: 'a change may still be made, so look at the history; let that proxy wait for 6 minutes',
    },
  ],
]);

/** A value as one segment of a path, whatever it holds. */
function segment(value: string): string {
  if (!/^\.{0,2}$/.test(value)) return encodeURIComponent(value);
  throw new ApiError(400, { code: 'invalid', message: 'a name cannot be empty, `.` or `..`' });
}

/** Sends requests to the API's endpoints. */
export class Transport {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  urlOf<E extends Endpoint>(endpoint: E, input: Input<E>): string {
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries(input.query ?? {})) {
      if (value !== undefined) search.set(name, String(value));
    }
    const path = ENDPOINTS[endpoint][1].replace(/:(\w+)/g, (_, name) =>
      segment(String(Reflect.get(input, name))),
    );
    const base = this.#options.url.replace(/\/$/, '');
    return `${base}${API_ROOT}${path}${search.size ? `?${search}` : ''}`;
  }

  /** Sends a request and reads its answer as JSON. */
  async call<E extends Endpoint>(endpoint: E, input: Input<E>): Promise<Answer<E>> {
    const response = await this.send(endpoint, input);
    if (response.status === 204) return undefined as Answer<E>;
    try {
      return (await response.json()) as Answer<E>;
    } catch (error) {
      input.signal?.throwIfAborted();
      throw this.#unreachable(
        error instanceof SyntaxError ? 'its answer is not JSON' : causeOf(error),
      );
    }
  }

  /** Sends a request and returns its successful answer unread. */
  async send<E extends Endpoint>(endpoint: E, input: Input<E>): Promise<Response> {
    const { token, fetch: send = fetch } = this.#options;
    const { body, signal } = input;
    const [method] = ENDPOINTS[endpoint];
    const target = this.urlOf(endpoint, input);
    // A page on another site cannot send this header, so it cannot use a session's cookie.
    const headers: Record<string, string> = { 'x-requested-with': 'beamgate' };
    if (token) headers.authorization = `Bearer ${token}`;
    if (body !== undefined) headers['content-type'] = 'application/json';

    let response: Response;
    try {
      response = await send(target, {
        method,
        headers,
        signal,
        body: JSON.stringify(body),
        redirect: 'error',
      });
    } catch (error) {
      signal?.throwIfAborted();
      throw this.#unreachable(causeOf(error));
    }
    this.#options.onAnswer?.(response, method);
    if (response.ok) return response;
    const answer = (await response.json().catch(() => null)) as Partial<ErrorBody> | null;
    if (answer?.error?.code) throw this.#failure(response.status, answer.error);
    const limit = PROXY_LIMITS.get(response.status);
    if (limit) throw this.#failure(response.status, limit);
    throw this.#unreachable(`something else answered, with HTTP ${response.status}`);
  }

  #unreachable(cause: string): Error {
    const message = `cannot reach the server at ${this.#options.url}: ${cause}`;
    return this.#failure(0, { code: 'unreachable', message });
  }

  #failure(status: number, details: ErrorBody['error']): Error {
    const error = new ApiError(status, details);
    return this.#options.onError?.(error) ?? error;
  }
}

/** Never the message of `fetch` itself, which may quote a malformed token. */
function causeOf(error: unknown): string {
  const { cause } = error as { cause?: { message?: string; code?: string; cause?: unknown } };
  // A proxy's refusal lies under a bare "Request was cancelled".
  if (cause?.cause) return causeOf(cause);
  return cause?.message || cause?.code || 'the request failed';
}
