// The flame graph of the exported page and of the VS Code extension. It needs no library, since the C++ build
// embeds it as it is. Names reach the document only as text and as attribute values.

/**
 * @typedef {object} FlameFrame
 * @property {string} name
 * @property {string} title
 * @property {number} value
 * @property {string} [function] What tells it from its siblings. Names would not tell overloads apart.
 * @property {boolean} [inlined]
 * @property {number} [change] From -1 to 1, in a comparison.
 * @property {FlameFrame[]} children
 */

const rowHeight = 20;

/**
 * @param {string} name
 * @param {number} amount
 * @param {string} base
 * @returns {string}
 */
function blend(name, amount, base) {
  return `color-mix(in srgb, var(--flame-${name}) ${Math.round(amount * 100)}%, var(--flame-${base}))`;
}

/**
 * @param {FlameFrame} frame
 * @param {boolean} isComparison
 * @returns {string}
 */
function colourOf({ name, inlined, change = 0 }, isComparison) {
  // The square root keeps small changes visible. A frame whose old cost is unknown stays neutral.
  if (isComparison) return blend(change < 0 ? 'better' : 'worse', Math.sqrt(Math.abs(change)), 'neutral');
  // The shade tells neighbours apart, and is the same for a function wherever it appears.
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 1009;
  return inlined ? blend('warm', 0.45 + (hash / 1009) * 0.2, 'neutral') : blend('hot', hash / 1009, 'warm');
}

/** @template {FlameFrame & { children: Frame[] }} Frame */
export class FlameChart {
  /** @type {Frame[]} From the root to the zoomed frame. */
  #path = [];
  /** @type {WeakMap<EventTarget, Frame[]>} */
  #pathsByBox = new WeakMap();
  #inverted = false;
  #term = '';
  #element;

  /**
   * @param {HTMLElement} element
   * @param {(frame: Frame) => void} onClick
   * @param {(title: string | undefined) => void} onHover
   */
  constructor(element, onClick, onHover) {
    this.#element = element;
    element.classList.add('flame');
    element.addEventListener('click', ({ target }) => {
      const path = target && this.#pathsByBox.get(target);
      const frame = path?.at(-1);
      if (!path || !frame) return;
      this.#path = path;
      this.draw();
      onClick(frame);
    });
    element.addEventListener('mouseover', ({ target }) => {
      onHover((target && this.#pathsByBox.get(target))?.at(-1)?.title);
    });
    element.addEventListener('mouseleave', () => {
      onHover(undefined);
    });
    window.addEventListener('resize', () => {
      this.draw();
    });
  }

  /** @returns {(string | undefined)[]} The functions from below the root to the zoomed frame. */
  get zoomed() {
    return this.#path.slice(1).map((frame) => frame.function);
  }

  /**
   * @param {Frame | undefined} root
   * @param {boolean} inverted
   * @param {(string | undefined)[]} zoomed It is followed as far as the graph has it.
   */
  show(root, inverted, zoomed = []) {
    this.#inverted = inverted;
    this.#path = root ? [root] : [];
    for (const id of zoomed) {
      /** @type {Frame[]} */
      const children = this.#path.at(-1)?.children ?? [];
      const child = children.find((frame) => frame.function === id);
      if (!child) break;
      this.#path.push(child);
    }
    this.draw();
  }

  resetZoom() {
    this.show(this.#path[0], this.#inverted);
  }

  /**
   * @param {string} term
   * @returns {string} How much of the whole graph matches.
   */
  search(term) {
    this.#term = term.toLowerCase();
    this.draw();
    /** @type {(frame: FlameFrame) => number} */
    const weightOf = (frame) =>
      this.#matches(frame) ? frame.value : frame.children.reduce((sum, child) => sum + weightOf(child), 0);
    const root = this.#path[0];
    if (!root || term === '') return '';
    const weight = weightOf(root);
    return weight === 0 ? 'No match' : `${((100 * weight) / root.value).toFixed(1)}% matched`;
  }

  /**
   * @param {FlameFrame} frame
   * @returns {boolean}
   */
  #matches(frame) {
    return this.#term !== '' && frame.name.toLowerCase().includes(this.#term);
  }

  /** Only the frames that are a pixel wide become elements. */
  draw() {
    const boxes = document.createDocumentFragment();
    const pixels = this.#element.clientWidth;
    const isComparison = this.#path[0]?.change !== undefined;
    let rows = 0;
    /** @type {(frame: Frame, above: Frame[], left: number, width: number) => void} */
    const add = (frame, above, left, width) => {
      const path = [...above, frame];
      const box = boxes.appendChild(document.createElement('div'));
      box.className = path.length < this.#path.length ? 'frame outer' : 'frame';
      box.title = frame.title;
      box.textContent = width > 24 ? frame.name : '';
      Object.assign(box.style, {
        left: `${left}px`,
        width: `${width}px`,
        [this.#inverted ? 'top' : 'bottom']: `${above.length * rowHeight}px`,
        background: this.#matches(frame) ? 'var(--flame-match)' : colourOf(frame, isComparison),
      });
      this.#pathsByBox.set(box, path);
      rows = Math.max(rows, path.length);

      const zoomed = this.#path[path.length];
      /** @type {Frame[]} */
      const children = zoomed ? [zoomed] : frame.children;
      for (const child of children) {
        const part = zoomed ? width : (width * Math.max(child.value, 0)) / frame.value;
        if (part >= 1) add(child, path, left, part);
        left += part;
      }
    };
    if (this.#path[0]) add(this.#path[0], [], 0, pixels);
    this.#element.style.height = `${rows * rowHeight}px`;
    this.#element.replaceChildren(boxes);
  }
}
