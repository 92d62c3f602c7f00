import { expect, test, vi } from 'vitest';
import { followRun, followSession } from './streams';

const senders = vi.hoisted(() => []);
vi.mock('@tauri-apps/api/core', () => ({
  invoke: async () => {},
  Channel: function (send) {
    senders.push(send);
  },
}));

test("a second's progress and points come together, and anything else at once and in order", async () => {
  vi.useFakeTimers();
  const heard = [];
  followSession('s', ({ type }) => heard.push(type));
  followRun('r', ({ type }) => heard.push(type));
  const [ofSession, ofRun] = senders;
  const after = async (ms, send, type) => {
    send({ type });
    await vi.advanceTimersByTimeAsync(ms);
    return heard.splice(0);
  };
  expect(await after(0, ofSession, 'activity')).toEqual(['activity']);
  expect(await after(0, ofRun, 'timeline')).toEqual(['timeline']);
  expect(await after(150, ofRun, 'timeline')).toEqual([]);
  expect(await after(50, ofSession, 'activity')).toEqual(['timeline', 'activity']);
  expect(await after(0, ofRun, 'timeline')).toEqual([]);
  expect(await after(0, ofRun, 'ended')).toEqual(['timeline', 'ended']);
  vi.useRealTimers();
});
