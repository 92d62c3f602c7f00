import { fitted, moved, scaled, type Span } from './zoom';

/** What all of a run's panels share: the cursor, the zoom, and the panel that evidence points at. */
export class View {
  /** The second under the pointer, in whichever panel that is. */
  cursor = $state<number>();
  /** What is being dragged over. */
  selection = $state.raw<Span>();
  /** A new object for each click, so that a second click scrolls there again. */
  spotlight = $state.raw<{ panel: string }>();
  #wanted = $state.raw<Span>();
  readonly #end: () => number;

  constructor(end: () => number) {
    this.#end = end;
  }

  get zoom(): Span | undefined {
    return this.#wanted && fitted(this.#wanted, this.#end());
  }

  get span(): Span {
    return this.zoom ?? { from: 0, to: this.#end() };
  }

  /** Without a span, shows the whole run. */
  zoomTo(span?: Span): void {
    this.#wanted = span;
    this.cursor = undefined;
  }

  scale(factor: number): void {
    this.#wanted = scaled(this.span, factor, this.cursor);
  }

  move(direction: 1 | -1): void {
    if (this.zoom) this.zoomTo(moved(this.zoom, direction));
  }
}
