// What was typed in forms that were closed before they were sent, so that opening one again brings it back.

const MOST_DRAFTS = 30;

const drafts = new Map();

export const draftOf = (key) => drafts.get(key);

export const dropDraft = (key) => drafts.delete(key);

export function keepDraft(key, draft) {
  drafts.delete(key);
  drafts.set(key, draft);
  if (drafts.size > MOST_DRAFTS) drafts.delete(drafts.keys().next().value);
}
