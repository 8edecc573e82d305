// Keys that were pressed while what they act on was on its way.

const LONGEST_WAIT_MS = 6000;
const END_OF_TYPING_MS = 1200;
const OPENS_A_FIELD = /^[lqsu]$/i;
const TYPES = /^(.|Enter|Shift\+Enter|Escape|Backspace)$/u;
// A waiting key may open a concept's card, where these are commands.
const MOVES = /^(Arrow.+|PageUp|PageDown)$/;

export function keyName(key) {
  return key.length === 1 ? key.toLowerCase() : key.replace("Shift+", "");
}

// In a comment, Shift+Enter means something else than Enter.
export function heldName({ key, shiftKey }) {
  return key === "Enter" && shiftKey ? "Shift+Enter" : key;
}

export class HeldKeys {
  keys = [];
  deafUntil = 0;
  pressedAway = 0;

  constructor(screen) {
    this.screen = screen;
  }

  // Whether the key had to wait. All that follows a waiting key waits too, since it may be text.
  takes(key, isCommand) {
    const { session } = this.screen;
    const isDeaf = Date.now() < this.deafUntil;
    const waits = isDeaf || this.keys.length ? isCommand || TYPES.test(key) || MOVES.test(key) : isCommand && this.awaits(keyName(key));
    if (!waits) return false;
    this.keys.push(key);
    if (isDeaf || !(session.waiting || session.owesMessage) || this.isOverdue) this.drop();
    return true;
  }

  awaits(key) {
    const { openCard, session } = this.screen;
    return openCard ? openCard.tree.isStale : session.awaits(key);
  }

  // Out of the page, no field has the focus, so text can't be told from commands until it is back.
  takesWhileAway(key) {
    if (!TYPES.test(key)) return false;
    this.pressedAway++;
    this.keys.push(key);
    if (Date.now() < this.deafUntil || this.isOverdue) this.drop();
    return true;
  }

  // Keys pressed at a silent server would later decide things that nobody saw.
  get isOverdue() {
    const { waiting, waitingSince } = this.screen.session;
    return waiting && Date.now() - waitingSince > LONGEST_WAIT_MS;
  }

  drop() {
    const { session } = this.screen;
    if (!this.keys.length) return;
    // The rest of a search or a note mustn't be taken for commands.
    if (Date.now() < this.deafUntil || this.keys.some((key) => OPENS_A_FIELD.test(key))) this.deafUntil = Date.now() + END_OF_TYPING_MS;
    this.keys = [];
    session.message = { tone: "error", text: "Your last keys weren't used: what they were for hadn't arrived yet." };
    this.screen.renderToolbar();
  }

  replay() {
    const { screen, keys } = this;
    while (keys.length) {
      const field = screen.element.getRootNode().activeElement;
      const key = keyName(keys[0]);
      const card = screen.openCard;
      if (field instanceof HTMLInputElement) typeInto(field, keys.shift());
      else if (!card && (!screen.keys.test(key) || field instanceof HTMLSelectElement || screen.element.querySelector("dialog[open]"))) keys.shift();
      else if (this.awaits(key)) return;
      else (card ?? screen).act(keyName(keys.shift()));
    }
  }
}

function typeInto(field, key) {
  if (key === "Backspace") document.execCommand("delete");
  else if (Array.from(key).length === 1) document.execCommand("insertText", false, key);
  else field.dispatchEvent(new KeyboardEvent("keydown", { key: keyName(key), shiftKey: key === "Shift+Enter" }));
}
