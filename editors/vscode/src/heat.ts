import * as vscode from 'vscode';
import type { Context } from './context';
import { colour, createMark, keepPainted, textOf } from './marks';
import type { AnnotatedLine, Annotations } from './protocol';

const heatLevels = [1, 2, 3, 4, 5];
const firstHotLevel = 3;

function labelColour({ change, heat }: AnnotatedLine, stale: boolean): string {
  if (stale) return 'staleForeground';
  if (change === 'better' || change === 'worse') return `${change}Foreground`;
  return change === undefined && heat >= firstHotLevel ? 'hotLabelForeground' : 'labelForeground';
}

/** Draws the counts: a tint and a ruler mark for the heat, and labels after the text, which therefore never moves. */
export function activateHeat(context: Context): void {
  const tints = heatLevels.map((heat) => ({
    heat,
    mark: createMark(context, {
      backgroundColor: colour(`heat${heat}Background`),
      overviewRulerColor: colour(heat >= firstHotLevel ? 'hotRulerForeground' : 'warmRulerForeground'),
      overviewRulerLane: vscode.OverviewRulerLane.Center,
    }),
  }));
  const functionLabel = createMark(context, {
    after: { margin: '0 0 0 3ch', color: colour('functionForeground'), fontStyle: 'italic' },
  });
  const lineLabel = createMark(context, { after: { margin: '0 0 0 3ch' } });

  keepPainted(context, context.server.onAnnotations, (editor, annotations?: Annotations) => {
    const { lines = [], functions = [], stale = false } = annotations ?? {};
    const rangeOf = ({ line }: { line: number }): vscode.Range => textOf(editor.document, line);
    for (const { heat, mark } of tints) {
      editor.setDecorations(mark, lines.filter((line) => line.heat === heat).map(rangeOf));
    }
    editor.setDecorations(
      functionLabel,
      functions.map((total) => ({ range: rangeOf(total), renderOptions: { after: { contentText: total.label } } })),
    );
    editor.setDecorations(
      lineLabel,
      lines.map((line) => ({
        range: rangeOf(line),
        renderOptions: { after: { contentText: line.label, color: colour(labelColour(line, stale)) } },
      })),
    );
  });
}
