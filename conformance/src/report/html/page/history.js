/** @import { Frame, Part } from "./data.d.ts" */

/** A copy of the state is kept this often, so that no step is far from one. */
const CHECKPOINT = 256;

/**
 * Rebuilds the model's state from the changes that each step made.
 * @param {Frame[]} steps
 * @returns {(step: number) => Map<string, Part>} The state after so many steps.
 */
export function historyOf(steps) {
  /**
   * @param {Map<string, Part> | undefined} start
   * @param {Frame[]} frames
   */
  const advanced = (start, frames) => {
    const state = new Map(start);
    for (const { key, part } of frames.flatMap((frame) => frame.changes)) {
      if (part) state.set(key, part);
      else state.delete(key);
    }
    return state;
  };
  const checkpoints = [advanced(undefined, [])];
  for (let end = CHECKPOINT; end <= steps.length; end += CHECKPOINT) {
    checkpoints.push(advanced(checkpoints.at(-1), steps.slice(end - CHECKPOINT, end)));
  }
  return (step) => {
    const index = Math.floor(step / CHECKPOINT);
    return advanced(checkpoints[index], steps.slice(index * CHECKPOINT, step));
  };
}
