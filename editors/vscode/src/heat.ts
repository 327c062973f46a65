import * as vscode from 'vscode';
import type { Context } from './context';
import { colour, createMark, keepPainted, textOf } from './marks';
import type { AnnotatedLine, Annotations } from './protocol';

const firstHotLevel = 3;

/** Each tint, with the colour of its mark in the overview ruler. */
const rulerColours = {
  heat1: 'warmRulerForeground',
  heat2: 'warmRulerForeground',
  heat3: 'hotRulerForeground',
  heat4: 'hotRulerForeground',
  heat5: 'hotRulerForeground',
  better: 'betterForeground',
  worse: 'worseForeground',
};

/** In a comparison only changes are tinted, or a hot line that got better would look worse. */
function tintOf({ change, heat }: AnnotatedLine, comparing: boolean): string | undefined {
  return comparing ? change : `heat${heat}`;
}

function labelColour({ change, heat, stale }: AnnotatedLine, comparing: boolean): string {
  if (stale) return 'staleForeground';
  if (change === 'better' || change === 'worse') return `${change}Foreground`;
  return !comparing && heat >= firstHotLevel ? 'hotLabelForeground' : 'labelForeground';
}

export function createTints(context: Context): { tint: string; mark: vscode.TextEditorDecorationType }[] {
  return Object.entries(rulerColours).map(([tint, rulerColour]) => ({
    tint,
    mark: createMark(context, {
      backgroundColor: colour(`${tint}Background`),
      overviewRulerColor: colour(rulerColour),
      overviewRulerLane: vscode.OverviewRulerLane.Center,
    }),
  }));
}

/** Draws the counts: a tint and a ruler mark for the heat, and labels after the text, which therefore never moves. */
export function activateHeat(context: Context): void {
  const tints = createTints(context);
  const functionLabel = createMark(context, {
    after: { margin: '0 0 0 3ch', fontStyle: 'italic' },
  });
  const lineLabel = createMark(context, { after: { margin: '0 0 0 3ch' } });
  const loopLabel = createMark(context, {
    after: { margin: '0 0 0 3ch', fontStyle: 'italic', color: colour('functionForeground') },
  });

  keepPainted(context, context.server.onAnnotations, (editor, annotations?: Annotations) => {
    const { lines = [], functions = [], loops = [], comparing = false } = annotations ?? {};
    const rangeOf = ({ line }: { line: number }): vscode.Range => textOf(editor.document, line);
    for (const { tint, mark } of tints) {
      editor.setDecorations(mark, lines.filter((line) => tintOf(line, comparing) === tint).map(rangeOf));
    }
    editor.setDecorations(
      functionLabel,
      functions.map((total) => ({
        range: rangeOf(total),
        renderOptions: {
          after: {
            contentText: total.label,
            color: colour(total.staleReason === undefined ? 'functionForeground' : 'staleForeground'),
          },
        },
      })),
    );
    editor.setDecorations(
      lineLabel,
      lines.map((line) => ({
        range: rangeOf(line),
        renderOptions: { after: { contentText: line.label, color: colour(labelColour(line, comparing)) } },
      })),
    );
    editor.setDecorations(
      loopLabel,
      loops.map((loop) => ({ range: rangeOf(loop), renderOptions: { after: { contentText: loop.label } } })),
    );
  });
}
