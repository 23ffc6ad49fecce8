// What every contender is asked to do. A contender gives:
//   chain()             ten durable steps that each add a dot to a text; resolves with the text
//   each(items, atOnce) one durable step for each item, which turns it into text; resolves with the texts in order
//   agent()             resolves with a function that runs a tool loop on PROMPT and resolves with the model's answer
//   helpers?            the ids of other processes whose memory counts as its own
//   close()

export const STEPS = 10;
export const ITEMS = 1000;
export const AT_ONCE = 32;
export const TURNS = 8;

export const CHAIN_OUTPUT = '.'.repeat(STEPS);
export const MODEL = 'instant';
export const PROMPT = 'Watch the list of projects.';
export const ANSWER = `Looked ${TURNS} times.`;

/** The peers' stand-in for Stepwell's `workspace.list_projects`. Theirs answers from memory. */
export const TOOL = {
  name: 'list_projects',
  description: "Lists the workspace's projects, newest first.",
  run: async () => ({ items: [], more: false }),
};
