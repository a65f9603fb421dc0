"""The command that opens the live page, or writes it as a site."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from fwdcalc.cli.options import option
from fwdcalc.cli.streams import say, tell
from fwdcalc.errors import InputError


def web(
    net: Annotated[str | None, typer.Argument(metavar="[NET]", help="The network to start with.")] = None,
    port: Annotated[int | None, option("--port", "N", "The port to listen on; 0 takes any free one.")] = None,
    no_browser: Annotated[bool, option("--no-browser", None, "Only print the address.")] = False,
    output: Annotated[
        Path | None, option("--output -o", "DIR", "Write a static site, which students need only a link to.")
    ] = None,
    force: Annotated[bool, option("--force", None, "Replace the files of a site.")] = False,
) -> None:
    """Open a page where you edit any number, see every step change, and share it with a link.

    Example: fwdcalc web two-three-one
    """
    import threading
    import webbrowser

    from fwdcalc.api.arguments import whole_number
    from fwdcalc.web.page import first_problem
    from fwdcalc.web.server import listening
    from fwdcalc.web.site import write_site

    whole_number("port", port, 0, 65535)
    if output is not None and port is not None:
        raise InputError("--output writes a site, and listens on no --port", hint="leave one of them out")
    if force and output is None:
        raise InputError("--force is for the files of a site", hint="add --output DIR, or leave it out")
    problem = first_problem(net)
    if output is not None:
        tell("Fetching Python for the browser, and compiling for it. This takes about half a minute.")
        write_site(problem, output, force)
        say(f"Put {output} on any web host. To try it: python -m http.server -d {output}\n".encode())
        return
    with listening(problem, port) as server:
        say(f"{server.address}\n".encode())
        tell("The page is there until you press Ctrl-C.")
        if hasattr(signal, "SIGPIPE"):
            signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # or a tab that closes would end the server
        if not no_browser:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve_forever()
