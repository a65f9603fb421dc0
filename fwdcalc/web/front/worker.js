// Runs the bridge under Pyodide, off the page's own thread.
const fail = (error) => postMessage({ failure: String(error.message).trim().split("\n").pop() });
const plainFetch = fetch;
let loaded = 0;

// Pyodide fetches its own files. Here they are counted, and a missing one is told of, where it would hang.
globalThis.fetch = async (address) => {
  try {
    const response = await plainFetch(address);
    if (!response.ok) throw new Error(`${response.url} is missing`);
    const transform = (chunk, stream) => {
      postMessage({ loaded: (loaded += chunk.length) });
      stream.enqueue(chunk);
    };
    const headers = { "Content-Type": "application/wasm" }; // which only WebAssembly minds, and a host may not know
    return new Response(response.body.pipeThrough(new TransformStream({ transform })), { headers });
  } catch (error) {
    fail(error);
    throw error;
  }
};

async function start() {
  const packages = fetch("python/packages.zip").then((response) => response.arrayBuffer());
  const { loadPyodide } = await import("./python/pyodide.mjs");
  const python = await loadPyodide();
  python.unpackArchive(await packages, "zip");
  const { answer } = python.pyimport("fwdcalc.web.bridge");
  onmessage = ({ data }) => Promise.resolve(data).then(answer).then((reply) => postMessage({ reply }), fail);
  postMessage({ ready: true });
}

start().catch(fail);
