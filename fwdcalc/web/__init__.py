"""The live page: one front end, over a loopback server or under Pyodide in the browser."""
