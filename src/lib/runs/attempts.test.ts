import { expect, test } from 'vitest';
import { attemptsAt, numberOf, resumable } from './attempts';

const run = (clients, status, attempt = 1) => ({ contender: 'A', clients, status, attempt });
const report = {
  status: 'interrupted',
  runs: [
    run(1, 'ok'),
    run(2, 'failed', 2),
    run(4, 'interrupted'),
    run(8, 'pending'),
    run(9, 'skipped'),
  ],
  earlier_attempts: [run(2, 'interrupted')],
};

test('an earlier attempt belongs to the cell of the run that took its place', () => {
  const [earlier] = report.earlier_attempts;
  expect(attemptsAt(earlier, report)).toEqual([earlier, report.runs[1]]);
  expect(numberOf(earlier, report)).toBe(2);
});

test('interrupted and pending runs can be resumed, once the session has ended', () => {
  expect(resumable(report)).toEqual({ unfinished: 2, failed: 1 });
  expect(resumable({ ...report, status: 'running' })).toEqual({ unfinished: 0, failed: 0 });
});
