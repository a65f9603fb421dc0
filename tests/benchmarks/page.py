"""The live page's size and speed: python -m tests.benchmarks.page"""

import gzip
import statistics
import tempfile
from pathlib import Path

from fwdcalc.web.edits import another
from fwdcalc.web.link import link_to
from fwdcalc.web.problem import Problem
from tests.benchmarks.timing import report
from tests.web.browsers import PROGRAMS, build_site, hosted, launch, served

SETTLED = """const settled = () => new Promise((done) => {
    const look = () => document.body.ariaBusy === "false" && done();
    new MutationObserver(look).observe(document.body, {attributes: true});
    look();
});
"""
LOADED = SETTLED + "return settled().then(() => performance.now())"
# From a keystroke to the frame after its results.
EDITS = (
    SETTLED
    + """const [rounds] = arguments;
return (async () => {
    await settled();
    const [box, times] = [document.querySelector('[name="W1[1,1]"]'), []];
    box.focus();
    for (let round = 0; round < rounds; round++) {
        await new Promise((done) => setTimeout(done, 80));
        const start = performance.now();
        box.value = Math.random().toFixed(3);
        box.dispatchEvent(new Event("input", {bubbles: true}));
        await settled();
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        times.push(performance.now() - start);
    }
    return times;
})()"""
)
# Pyodide and NumPy alone, from the same files.
BARE = """const start = performance.now();
const source = `const files = "${new URL("python/", location)}";
    const zip = fetch(files + "packages.zip").then((response) => response.arrayBuffer());
    const python = await (await import(files + "pyodide.mjs")).loadPyodide({indexURL: files});
    python.unpackArchive(await zip, "zip");
    python.pyimport("numpy");
    postMessage(0);`;
const address = URL.createObjectURL(new Blob([source], {type: "text/javascript"}));
const worker = new Worker(address, {type: "module"});
return new Promise((done) => worker.onmessage = () => done(performance.now() - start))"""
WORK = [
    ("tables", "2-4-2", "3", 30), ("lesson", "2-4-2", "3", 30), ("answers", "2-4-2", "3", 30),
    ("tables", "4-8-3", "4", 10), ("tables", "10-20-10", "12", 5), ("lesson", "10-20-10", "12", 5),
]  # fmt: skip


def main(scratch):
    build_site(site := scratch / "site")
    size = sum(len(gzip.compress(path.read_bytes())) for path in site.rglob("*") if path.is_file())
    print(f"the site, gzipped: {size / 1e6:.2f} MB   target 11")
    (site / "bare.html").write_text("")
    for name in PROGRAMS:
        ours, bare = [], []
        for times, page, script in [(ours, "", LOADED), (bare, "bare.html", BARE)] * 3:
            with launch(name, scratch) as window, hosted(site) as host:  # with nothing in its cache
                window.get(host.address + page)
                times.append(window.execute_script(script) / 1000)
        report(f"{name}: live, over Pyodide and NumPy alone", *map(statistics.median, (ours, bare)), "3 s")
        with launch(name, scratch) as window, hosted(site) as host, served() as server:
            for work in WORK:
                (view, sizes, samples, rounds), times = work, []
                link = link_to(another(Problem({"view": view, "sizes": sizes, "samples": samples}), "", ""))
                for address in (host.address, server):
                    window.get("about:blank")
                    window.get(f"{address}#{link}")
                    times.append(statistics.median(window.execute_script(EDITS, rounds)))
                report(f"{name}: ms for {' '.join(work[:3])}, site over served", *times, "50 ms for 2-4-2")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
