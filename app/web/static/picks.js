// What is left to pick before a move can be made from the bar, and the command that the picks come to.
import { translated } from "viewer/words.js";
import { choicesOf, narrowedBlank } from "./values.js";

const NEEDS_ITS_FORM = ["abstain", "carry", "help", "correct"];
// An ability that is given no cards asks for them when its test comes.
const PLAYS_CARDS = ["play", "attack"];
const PICKED = ["one", "many", "each", "cards"];
/** The choice of no skill, or of no attribute. */
export const NONE = "";

export class Picks {
  /** `picked` has a list of choices for each blank that has been answered. */
  constructor(move, cast, picked = {}) {
    Object.assign(this, { move, cast, picked, command: { ...move.command }, questions: [] });
    /** False if the move asks for something that cannot be tapped. */
    this.fitsTheBar = !NEEDS_ITS_FORM.includes(move.command.do) && move.blanks.every((blank) => this.#take(this.#narrowed(blank)));
  }

  get actor() {
    return this.cast.find(({ name }) => name === this.command.who);
  }

  /** The first question that must still be answered. An attribute may go unsaid when a skill is asked for. */
  get unanswered() {
    const asksSkill = this.questions.some(({ blank }) => blank.name === "skill");
    return this.questions.find(({ blank, picked }) => picked.length === 0 && (blank.required || blank.name !== "attribute" || !asksSkill));
  }

  /** The picks after a tap on a choice. A second tap takes it back, except where it can be picked twice. */
  after({ blank, picked, most }, choice) {
    const others = picked.filter((other) => other !== choice);
    const toggled = others.length < picked.length ? others : most === 1 ? [choice] : [...picked, choice];
    const inTurn = picked.length < most ? [...picked, choice] : [choice];
    const kept = blank.name === "who" ? {} : this.picked;
    return new Picks(this.move, this.cast, { ...kept, [blank.name]: blank.shape === "each" ? inTurn : toggled });
  }

  /** True if a tap on this choice is the whole move. Of targets, that is so only of a standing foe under attack. */
  isMadeBy(question, choice) {
    const next = this.after(question, choice);
    const isPlain = question.blank.name !== "target" || (this.move.intent === "attack" && this.#rank(choice) === 0);
    return isPlain && next.fitsTheBar && !next.unanswered && next.questions.every(({ most }) => most === 1);
  }

  /** True if the move would do good to an ally by this name. */
  helps(who) {
    return this.move.intent === "help" && this.cast.find(({ name }) => name === who).side === this.actor?.side;
  }

  #narrowed(blank) {
    return narrowedBlank(blank, (name) => this.command[name]);
  }

  /** Fill a blank in, ask for it or leave it out. False if it needs the form. */
  #take(blank) {
    if (!blank) return true;
    const { name, shape, required, default: usual } = blank;
    if (shape === "flag" || (required && usual && !PICKED.includes(shape))) {
      if (usual) this.command[name] = shape === "text" ? translated(usual) : usual;
      return true;
    }
    if (name === "draws") return !PLAYS_CARDS.includes(this.command.do);
    const isLeftOpen = Boolean(this.command.challenge) && ["attribute", "skill"].includes(name) && !blank.seldom;
    if (!required && !isLeftOpen && !(shape === "cards" && PLAYS_CARDS.includes(this.command.do))) return true;
    if (!PICKED.includes(shape)) return false;
    if (this.questions.length > 0 && !this.actor) return true; // What is asked next depends on who makes the move.
    const offered = choicesOf(blank, this.actor);
    if (offered.length === 0) return !required;
    if (required && shape === "one" && offered.length === 1 && name !== "target") this.command[name] = offered[0];
    else this.#ask(blank, offered);
    return true;
  }

  #ask(blank, offered) {
    const { name, shape, required, parts } = blank;
    const mayBeNone = !required && (name === "skill" || (name === "attribute" && !this.#hasSkills()));
    const choices = name === "target" ? offered.toSorted((one, other) => this.#rank(one) - this.#rank(other)) : mayBeNone ? [NONE, ...offered] : offered;
    const picked = (this.picked[name] ?? []).filter((choice) => choices.includes(choice));
    const most = shape === "one" ? 1 : (parts?.length ?? blank.most ?? choices.length);
    this.questions.push({ blank, choices, picked, most });
    if (picked.length > 0 && picked[0] !== NONE) this.command[name] = shape === "one" ? picked[0] : picked;
  }

  #hasSkills() {
    return this.move.blanks.some((blank) => blank.name === "skill" && choicesOf(blank, this.actor).length > 0);
  }

  /** Foes come first for harm, and allies for help. The fallen come last, or first if they are allies who may be helped. */
  #rank(who) {
    const target = this.cast.find(({ name }) => name === who);
    const [isAlly, helps] = [target.side === this.actor?.side, this.move.intent === "help"];
    if (this.helps(who)) return target.down ? -1 : 0;
    return (target.down ? 4 : 0) + (isAlly || helps ? 2 : 0);
  }
}
