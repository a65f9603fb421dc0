// Two ways to reach the bridge. Each gives a function from a request to the promise of its reply.
const STOPPED = "fwdcalc did not answer. If it was stopped, run fwdcalc web again, and reload this page.";

export function overHttp(token) {
  return async (request) => {
    const sent = fetch("bridge", { method: "POST", headers: { "X-Token": token }, body: request });
    const response = await sent.catch(() => null);
    if (!response?.ok) throw new Error(STOPPED);
    return response.text();
  };
}

// The worker answers in order.
export function inWorker(onProgress) {
  const [worker, waiting] = [new Worker("worker.js", { type: "module" }), []];
  const started = new Promise((resolve, reject) => {
    const fail = (reason) => reject(new Error(`Python could not be loaded (${reason}). Reload the page.`));
    worker.onerror = ({ message }) => fail(message ?? "a script is missing");
    worker.onmessage = ({ data }) => {
      if (data.loaded) onProgress(data.loaded);
      else if (data.ready) resolve();
      else if (data.reply) waiting.shift().resolve(data.reply);
      else if (waiting.length) waiting.shift().reject(new Error(`This is a bug in fwdcalc: ${data.failure}`));
      else fail(data.failure);
    };
  });
  return async (request) => {
    await started;
    worker.postMessage(request);
    return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
  };
}
