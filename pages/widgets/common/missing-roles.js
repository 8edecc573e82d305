// Mends those of Streamlit's own elements whose markup misleads a screen reader, or shuts out a keyboard.

function mendRoles() {
  // A presentational element can't have a name, so the uploader's label would be lost.
  for (const zone of document.querySelectorAll("[data-testid=stFileUploaderDropzone][role=presentation]")) {
    zone.setAttribute("role", "group");
  }
  // A container that scrolls must take the focus.
  for (const box of document.querySelectorAll("[data-st-print-fixed-height=true]:not([tabindex])")) {
    box.setAttribute("tabindex", "0");
  }
}

new MutationObserver(mendRoles).observe(document.body, { childList: true, subtree: true });
mendRoles();
