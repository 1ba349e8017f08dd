// Calls to the session. The addresses are relative, and so carry the token that the page's own has.

// A reloaded tab keeps its text and its undo. A duplicated one has a copy of the storage, and must not.
const wasReloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
const viewer = (wasReloaded && sessionStorage.getItem("viewer")) || crypto.randomUUID();
sessionStorage.setItem("viewer", viewer);

const STOPPED =
  "The command has stopped. Every accepted answer is on disk. Run it again, and open the address that it prints.";

export async function call(name, fields = {}) {
  let response;
  try {
    response = await fetch(`api/${name}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ viewer, ...fields }),
    });
  } catch {
    throw new Error(STOPPED);
  }
  if (response.status === 403) throw new Error(STOPPED);
  const body = await response.json().catch(() => ({}));
  if (response.ok) return body;
  const message = body.error ?? "Something went wrong. The terminal has the details.";
  throw Object.assign(new Error(message), { isConflict: response.status === 409, version: body.version });
}
