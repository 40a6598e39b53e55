// What this tab keeps over a reload. Where the browser refuses storage, the page works without it.
const place = (key) => JSON.stringify([location.pathname, key]);

export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(place(key)));
  } catch {
    return null;
  }
}

export function remember(key, value) {
  try {
    sessionStorage.setItem(place(key), JSON.stringify(value));
  } catch {}
}
