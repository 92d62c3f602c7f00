// A panel as an image: the screen's own chart, with the words that it needs to stand alone.

import { isLoud, markColour } from './annotations';
import { Lettering } from './lettering';
import { layerColour, OVERLAID_DASH } from './lines';
import { areaStyle, faded, type LineStyle } from './palette';
import { PanelChart, type PanelScene } from './panel';

const WIDTH = 675;
const SCALE = 4;
const MARGIN = 27;
const PLOT_HEIGHT = 270;
/** How finely a long run's points are wanted for an image. */
export const IMAGE_STEPS = 2 * WIDTH;

export interface Caption {
  title: string;
  /** One for each run. */
  subtitles: string[];
  notices: string[];
  caveats: string[];
  conditions: string[];
}

type Subject = Pick<PanelScene, 'panel' | 'traces' | 'axis' | 'palette' | 'isThinned'>;

const line = (colour: string, dash: number[] = []): LineStyle => {
  return { colour, fill: colour, dash, pointStyle: 'rect', rotation: 0, scale: 0 };
};

function legend({ panel, traces, axis, palette }: Subject) {
  const seen = axis.marks.filter(
    (mark) => mark.to_seconds > axis.from && mark.from_seconds < axis.to,
  );
  return [
    ...traces.map((trace) => {
      const { label, colour, own } = trace;
      const solid = panel.stacked ? areaStyle(layerColour(trace)) : line(colour);
      return { label, style: own ? solid : line(colour, OVERLAID_DASH) };
    }),
    ...new Map(
      seen.map((mark) => {
        const style = areaStyle(faded(markColour(palette, mark.kind), isLoud(mark) ? 0.25 : 0.4));
        return [mark.kind, { label: mark.label, style }];
      }),
    ).values(),
  ];
}

function words(ctx: CanvasRenderingContext2D, subject: Subject, caption: Caption) {
  const { ink, soft, faint, warn, grid } = subject.palette;
  const above = new Lettering(ctx, WIDTH - 2 * MARGIN);
  above.space(MARGIN - 6);
  above.paragraph(caption.title, { size: 17, weight: 650, colour: ink });
  for (const text of caption.subtitles) above.paragraph(text, { size: 10.5, colour: soft });
  above.space(10);
  above.legend(legend(subject), { size: 10, weight: 500, colour: ink });
  above.space(6);
  above.paragraph(subject.panel.unit, { size: 10, weight: 500, colour: soft });
  above.space(10);

  const below = new Lettering(ctx, WIDTH - 2 * MARGIN);
  below.space(8);
  below.rule(grid);
  below.space(9);
  for (const text of caption.notices) below.paragraph(text, { size: 9, weight: 600, colour: soft });
  for (const text of caption.caveats)
    below.paragraph(text, { size: 9, weight: 500, colour: warn }, '▲');
  for (const text of caption.conditions) below.paragraph(text, { size: 9, colour: faint });
  below.space(MARGIN - 8);
  return { above, below };
}

export async function panelPng(subject: Subject, caption: Caption): Promise<ArrayBuffer> {
  const canvas = document.createElement('canvas');
  const ctx = canvas.getContext('2d');
  if (!ctx) throw new Error('there is no canvas to draw on');
  const { above, below } = words(ctx, subject, caption);
  const height = Math.ceil(above.height + PLOT_HEIGHT + below.height);
  const backdrop = () => {
    ctx.fillStyle = subject.palette.paper;
    ctx.fillRect(0, 0, WIDTH + 1, height + 1);
    above.paint(MARGIN, 0);
    below.paint(MARGIN, height - below.height);
  };
  const chart = new PanelChart(canvas, { scale: SCALE, backdrop });
  const frame = { top: above.height, bottom: below.height, left: MARGIN - 14, right: MARGIN };
  chart.draw({ ...subject, width: WIDTH, height, frame });
  const image = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, 'image/png'));
  chart.destroy();
  if (!image) throw new Error('the panel is too large for an image');
  return image.arrayBuffer();
}
