// Files to and from the kernel.

const CHUNK_BYTES = 4 * 2 ** 20;

async function upload(input, model, view, send) {
  const files = [...input.files];
  const { upload: what, limit } = input.dataset;
  input.value = "";
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (!files.length) return;
  // Past the limit nothing is sent but the size, which the kernel refuses by name.
  for (const [number, file] of (size > Number(limit) ? [] : files).entries()) {
    for (let start = 0; start === 0 || start < file.size; start += CHUNK_BYTES) {
      const chunk = await file.slice(start, start + CHUNK_BYTES).arrayBuffer();
      model.send({ action: "chunk", view, arguments: [file.name, number, start] }, undefined, [chunk]);
    }
  }
  send("uploaded", what, size);
}
