// Mounts the screen that the data is for, and keeps it across Streamlit's runs.

import { CardScreen } from "./cards/cards.js";
import { StringScreen } from "./coding/strings.js";
import { DocumentScreen } from "./documents.js";
import { h } from "./dom.js";
import { TermScreen } from "./terms/terms.js";

const SCREENS = { review: DocumentScreen, composites: DocumentScreen, queue: CardScreen, synonyms: TermScreen, code: StringScreen };

// Streamlit runs this again whenever the data changes, without the clean-up in between.
function mount({ data, parentElement, setStateValue }, style) {
  const place = JSON.stringify([data.workspace, data.owner, data.mode, data.corpus, data.vocabulary, data.table]);
  if (window.curalink?.place !== place) {
    window.curalink?.workbench.close();
    window.curalink = { place, workbench: new SCREENS[data.mode](data) };
    // A queue that was made while the workbench was out of the page is still new to its editor.
    if (window.curalinkTakenDown?.place === place) window.curalink.workbench.session.newestQueue = window.curalinkTakenDown.newestQueue;
    delete window.curalinkTakenDown;
    window.curalink.workbench.element.prepend(h("h2.unseen", {}, "Workbench"));
    window.curalink.workbench.element.append(h("style", {}, style));
  }
  const { workbench } = window.curalink;
  workbench.attach(parentElement);
  workbench.receive(data, (message) => setStateValue("message", structuredClone(message)));
  const forget = () => {
    if (workbench.isOnScreen) window.curalinkTakenDown = { place, newestQueue: workbench.session.newestQueue };
    delete window.curalink;
  };
  return () => window.curalink?.workbench === workbench && workbench.detach(forget);
}

export default function ({ data }) {
  const library = (window.curalinkLibrary ??= Promise.withResolvers());
  library.mount = (component) => mount(component, data.style);
  library.resolve();
}
