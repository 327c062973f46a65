// The part of d3-flame-graph that the page uses; the package has no types.
declare module 'd3-flame-graph' {
  export interface Frame<Data> {
    data: Data;
    parent: Frame<Data> | null;
    children?: Frame<Data>[];
    highlight?: boolean;
  }

  export interface Chart<Data> {
    (selection: unknown): void;
    width(pixels: number): this;
    cellHeight(pixels: number): this;
    minFrameSize(pixels: number): this;
    inverted(rootAtTop: boolean): this;
    resetHeightOnZoom(reset: boolean): this;
    transitionDuration(milliseconds: number): this;
    setColorMapper(colour: (frame: Frame<Data>) => string): this;
    setLabelHandler(label: (frame: Frame<Data>) => string): this;
    setDetailsHandler(show: (label: string | null) => void): this;
    setSearchMatch(matches: (frame: Frame<Data>, term: string) => boolean): this;
    setSearchHandler(show: (found: Frame<Data>[]) => void): this;
    onClick(clicked: (frame: Frame<Data>) => void): this;
    search(term: string): void;
    findById(id: number): Frame<Data>;
    zoomTo(frame: Frame<Data>): void;
    resetZoom(): void;
    update(): void;
    destroy(): void;
  }

  export default function flamegraph<Data>(): Chart<Data>;
}
