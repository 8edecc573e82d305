"""Text that is pasted into the app, which is then imported as a file is."""

import hashlib
import io
import json

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.formats.archives import safe_file_name
from core.formats.corpora.plain_text import paragraphs


class PastedText(io.BytesIO):
    def __init__(self, text: str, name: str) -> None:
        suffix = ".txt"
        if name and safe_file_name(name) != name:
            # A text is named after its file, whose name can't hold an id such as a DOI.
            passages = [
                {"offset": p.offset, "text": p.text, "infons": p.infons} for p in paragraphs(text)
            ]
            text = json.dumps({"documents": [{"id": name, "passages": passages}]})
            suffix = ".json"
        super().__init__(text.encode(errors="replace"))
        digest = hashlib.sha256(self.getvalue().strip()).hexdigest()
        # The same text gets the same name, so that pasting it twice stores it once.
        self.name = f"{name or f'pasted-{digest[:8]}'}{suffix}"
        self.file_id = f"{digest}-{name}"


GivenFile = UploadedFile | PastedText


def pasted_text(key: str) -> list[PastedText]:
    with st.expander("Or paste a text"):
        name = st.text_input("Document id", placeholder="Made from the text", key=f"{key}-id")
        text = st.text_area("Text", key=f"{key}-text", height=160)
        # A click takes the focus from the field, which is when Streamlit sends its text.
        st.button("Use this text", key=f"{key}-use")
    return [PastedText(text, name.strip())] if text.strip() else []
