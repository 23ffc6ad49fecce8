export { applyEdits } from './apply.ts';
export { addNode, moveNode, removeNode, renameNode } from './nodes.ts';
export { EditRefused, readDraft } from './read.ts';
export type { Edit } from './values.ts';
export { unwire, wire } from './wires.ts';
