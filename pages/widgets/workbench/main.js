// Mounts the screen that the data is for, and keeps it across Streamlit's runs.

import { DocumentScreen } from "./documents.js";
import { TermScreen } from "./terms.js";

// Streamlit runs this again whenever the data changes, without the clean-up in between.
export default function ({ data, parentElement, setStateValue }) {
  const place = JSON.stringify([data.workspace, data.mode, data.corpus, data.vocabulary]);
  if (window.curalink?.place !== place) {
    window.curalink?.workbench.close();
    window.curalink = { place, workbench: data.mode === "synonyms" ? new TermScreen(data) : new DocumentScreen(data) };
  }
  const { workbench } = window.curalink;
  workbench.attach(parentElement);
  workbench.receive(data, (message) => setStateValue("message", structuredClone(message)));
  return () => window.curalink?.workbench === workbench && workbench.detach(() => delete window.curalink);
}
