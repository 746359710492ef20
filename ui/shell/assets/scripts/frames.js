// Unpacks what ui/shell/frames.py packs. Exported files hold a copy of this file.

// Adds a batch to `store`, whose `frames` are by the text of their stop and `arrays` by digest.
export async function unpack(store, packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const { frames, arrays } = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  Object.assign(store.arrays, arrays);
  Object.assign(store.frames, frames);
}

// A frame's figure as Plotly's JSON, with its arrays in place.
export const specOf = (store, figure) => JSON.stringify(figure, (key, value) => value?.named ? store.arrays[value.array] : value);
