// @ts-check
// Joins the pieces of a file that came over the app's own connection, and saves it.

const KEEP_ADDRESS_MS = 60_000;
const NEWLINE = 10;

/** @typedef {{id: string, name: string, piece: number, pieces: number}} Header */
/** @typedef {{pieces: Map<number, Blob>, isSaved: boolean}} Transfer */

/**
 * Streamlit runs this once for each piece, and again whenever it draws one anew.
 * @param {object} component
 * @param {Uint8Array<ArrayBuffer>} component.data A line of JSON, and then the piece.
 * @param {(name: string, value: boolean) => void} component.setStateValue
 */
export default function ({ data, setStateValue }) {
  const end = data.indexOf(NEWLINE);
  /** @type {Header} */
  const header = JSON.parse(new TextDecoder().decode(data.subarray(0, end)));
  const page = /** @type {{curalinkTransfers?: Record<string, Transfer>}} */ (window);
  const transfer = ((page.curalinkTransfers ??= {})[header.id] ??= { pieces: new Map(), isSaved: false });
  if (!transfer.isSaved) addPiece(transfer, header, data.subarray(end + 1));
  // The server keeps the file until it hears this. A state goes with each later message too, so it
  // arrives though Streamlit drops this one.
  if (transfer.isSaved) setStateValue("saved", true);
}

/**
 * @param {Transfer} transfer
 * @param {Header} header
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
function addPiece(transfer, header, bytes) {
  transfer.pieces.set(header.piece, new Blob([bytes]));
  if (transfer.pieces.size < header.pieces) return;

  const ordered = [...transfer.pieces].sort(([first], [second]) => first - second).map(([, piece]) => piece);
  transfer.isSaved = true;
  transfer.pieces.clear();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(ordered, { type: "application/octet-stream" }));
  link.download = header.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_ADDRESS_MS);
}
