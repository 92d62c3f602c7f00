import {
  Chart,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  PointElement,
} from 'chart.js';

const FAMILY =
  "'Inter Variable', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', system-ui, sans-serif";

Chart.register(LineController, LineElement, PointElement);
Chart.register(LinearScale, LogarithmicScale);
// A hidden window has no size and no animation frames, so every chart is given its size.
Chart.defaults.animation = false;
Chart.defaults.responsive = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.events = [];
Chart.defaults.font.family = FAMILY;

export { Chart };

export const font = (size: number, weight = 400): string => `${weight} ${size}px ${FAMILY}`;

/** A canvas does not redraw when a font arrives, so all of Inter's scripts are loaded first. */
export const loadFonts = (): Promise<unknown> =>
  Promise.allSettled([...document.fonts].map((face) => face.load()));
