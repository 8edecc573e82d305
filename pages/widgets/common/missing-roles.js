// Gives roles to those of Streamlit's own elements whose markup misleads a screen reader.

function mendRoles() {
  // A presentational element can't have a name, so the uploader's label would be lost.
  for (const zone of document.querySelectorAll("[data-testid=stFileUploaderDropzone][role=presentation]")) {
    zone.setAttribute("role", "group");
  }
}

new MutationObserver(mendRoles).observe(document.body, { childList: true, subtree: true });
mendRoles();
