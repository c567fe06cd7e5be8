// Drafts to start from, in the scene's own attributes and outcomes.
import { say } from "viewer/words.js";

/** Each starting point's key and its draft. `subject` is `ability`, `condition` or `consequence`. */
export function startingPoints(subject, editor) {
  const [test, save] = [editor.fresh("test"), editor.fresh("save")];
  const poison = { each_turn: [{ damage: "1d4" }], ends_on: { ...save } };
  const blessing = { modifier: 1, rolls: ["attack", "save"] };
  const guard = editor.outline.nd ? { defence: 5 } : { halves: true };
  const when = editor.failures();
  const named = (key) => ({ condition: say(`builder.name.${key}`) });
  const reactions = {
    reaction: { moment: "hit", then: [{ ...named("shielded"), to: "self", ...guard, until: "turn" }] },
    riposte: { moment: "hurt", test, then: [{ damage: "1d6" }] },
  };
  const all = {
    ability: editor.only && !editor.only.includes("targets") ? reactions : {
      attack: { test, then: [{ damage: "1d8" }] },
      blast: { targets: 6, save, then: [{ damage: "3d6", half: true }] },
      heal: { then: [{ heal: "1d8" }] },
      bite: { test, then: [{ damage: "1d6" }, { save: { ...save }, then: [{ ...named("envenomed"), ...poison }] }] },
      blessing: { targets: 3, sustained: true, then: [{ ...named("blessed"), ...blessing }] },
      reaction: reactions.reaction,
      ...(!editor.sheet && { trap: { save, then: [{ damage: "2d6" }] } }),
    },
    condition: { blessing, poison, hindrance: { modifier: -2 }, stun: { helpless: true } },
    consequence: { toll: [{ when, damage: "1d4" }], setback: [{ when, ...named("shaken"), modifier: -1 }] },
  };
  return Object.entries(all[subject] ?? {});
}
