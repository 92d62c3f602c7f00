// The window through WebDriver. Things are found as a user finds them, by their words, and every
// step waits until it can be done.

import { until } from '../support';

const ELEMENT = 'element-6066-11e4-a52e-4f735466cecf';
const BACKSPACE = '\uE003';
const ENTER = '\uE006';
const CONTROL = '\uE009';

type Reference = Record<typeof ELEMENT, string>;

/** Runs in the page: the innermost region with each label in turn, or the topmost dialog. */
const REGION = `
  const named = (element) =>
    (element.getAttribute('aria-label') ?? element.labels?.[0]?.innerText ?? element.innerText)
      .replace(/\\s+/g, ' ').trim();
  const dialog = [...document.querySelectorAll('dialog[open]')].at(-1);
  const region = arguments[0].reduce(
    (outer, label) =>
      [...(outer?.querySelectorAll('[aria-label]') ?? [])].find((inner) => named(inner) === label),
    dialog ?? document.body,
  );`;

async function request<Value>(method: string, url: string, body?: object): Promise<Value> {
  const signal = AbortSignal.timeout(60_000);
  const response = await fetch(url, { method, body: body && JSON.stringify(body), signal });
  const { value } = (await response.json()) as { value: Value & Record<string, string> };
  if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
  return value;
}

export class Page {
  constructor(
    readonly url: string,
    private readonly labels: string[] = [],
  ) {}

  static async open(driver: string, binary: string): Promise<Page> {
    const capabilities = { alwaysMatch: { 'webkitgtk:browserOptions': { binary } } };
    const { sessionId } = await request<{ sessionId: string }>('POST', `${driver}/session`, {
      capabilities,
    });
    const page = new Page(`${driver}/session/${sessionId}`);
    await until('the first screen', () => page.script('return !!document.querySelector("main")'));
    return page;
  }

  close(): Promise<void> {
    return request('DELETE', this.url);
  }

  reload(): Promise<void> {
    return this.post('refresh');
  }

  /** The part of the page that has this aria-label. */
  in(label: string): Page {
    return new Page(this.url, [...this.labels, label]);
  }

  /** Runs a function body in the page. It sees `region`, and its arguments from `arguments[1]`. */
  script<Value>(body: string, ...args: unknown[]): Promise<Value> {
    return this.post('execute/sync', { script: REGION + body, args: [this.labels, ...args] });
  }

  /** With each stretch of white space as one space. */
  text(): Promise<string> {
    return this.script(`return region?.innerText.replace(/\\s+/g, ' ') ?? ''`);
  }

  /** Waits for the words, and gives all of the text. */
  see(words: string | RegExp, timeoutMs?: number): Promise<string> {
    const probe = async () => {
      const text = await this.text();
      if (typeof words === 'string' ? text.includes(words) : words.test(text)) return text;
      throw new Error(`It says: ${text}`);
    };
    return until(`${words} in ${this.place()}`, probe, timeoutMs);
  }

  /** The cells of the region's tables, without their headings. */
  rows(): Promise<string[][]> {
    return this.script(`return [...(region?.querySelectorAll('tbody tr') ?? [])]
      .map((row) => [...row.cells].map((cell) => cell.innerText.replace(/\\s+/g, ' ').trim()))`);
  }

  /** A button or a checkbox whose name is, or else begins with, these words. */
  click(name: string): Promise<void> {
    return this.act('button, [type=checkbox]', name, (id) => this.post(`element/${id}/click`));
  }

  fill(label: string, text: string): Promise<void> {
    return this.act('input, textarea', label, async (id) => {
      await this.script('arguments[1].focus(); arguments[1].select()', { [ELEMENT]: id });
      await this.post(`element/${id}/value`, { text: BACKSPACE + text });
    });
  }

  /** The first choice that begins with these words. */
  choose(label: string, choice: string): Promise<void> {
    return this.act('select', label, async (id) => {
      const option = await this.post<Reference>(`element/${id}/element`, {
        using: 'xpath',
        value: `.//option[starts-with(., "${choice}")]`,
      });
      await this.post(`element/${option[ELEMENT]}/click`);
    });
  }

  async field(label: string): Promise<{ value: string; invalid: boolean }> {
    let found = { value: '', invalid: false };
    await this.act('input, textarea, select', label, async (id) => {
      found = await this.script(
        `return { value: arguments[1].value, invalid: arguments[1].matches('[aria-invalid=true]') }`,
        { [ELEMENT]: id },
      );
    });
    return found;
  }

  /** Moves the pointer to the middle of the region's chart. */
  async pointAtChart(): Promise<void> {
    const origin = await until('a chart', () =>
      this.script(`return region.querySelector('canvas')`),
    );
    const actions = [{ type: 'pointerMove', origin, x: 0, y: 0 }];
    await this.post('actions', { actions: [{ type: 'pointer', id: 'mouse', actions }] });
  }

  /** A key with Ctrl, or `\n` for Enter. */
  async press(key: string): Promise<void> {
    const keys = [CONTROL, key === '\n' ? ENTER : key];
    const actions = [
      ...keys.map((value) => ({ type: 'keyDown', value })),
      ...keys.toReversed().map((value) => ({ type: 'keyUp', value })),
    ];
    await this.post('actions', { actions: [{ type: 'key', id: 'keyboard', actions }] });
  }

  async screenshot(): Promise<Buffer> {
    // Without a GPU, WebKit takes it at the next paint, which a still page never has.
    await this.script(`
      const dot = document.body.appendChild(document.createElement('i'));
      dot.style = 'position: fixed; top: 0; width: 1px; height: 1px';
      dot.animate({ background: ['#0000', '#0001'] }, 2000).onfinish = () => dot.remove();`);
    return Buffer.from(await request<string>('GET', `${this.url}/screenshot`), 'base64');
  }

  private async act(selector: string, name: string, action: (id: string) => Promise<unknown>) {
    await until(`"${name}" in ${this.place()}`, async () => {
      const element = await this.script<Reference | null>(
        `const all = [...(region?.querySelectorAll(arguments[1]) ?? [])];
         const found = all.find((each) => named(each) === arguments[2])
           ?? all.find((each) => named(each).startsWith(arguments[2]));
         if (!found || found.matches(':disabled, [aria-busy=true]')) return null;
         found.scrollIntoView({ block: 'nearest' });
         return found;`,
        selector,
        name,
      );
      if (!element) throw new Error(`It says: ${await this.text()}`);
      await action(element[ELEMENT]);
      return true;
    });
  }

  private place(): string {
    return this.labels.join(' > ') || 'the window';
  }

  private post<Value = void>(path: string, body: object = {}): Promise<Value> {
    return request('POST', `${this.url}/${path}`, body);
  }
}
