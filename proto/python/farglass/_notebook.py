"""A stream as a notebook's output.

Only the browser can tell what it reaches, so the output starts as the last frame, and a script
puts the live page in its place. Notebooks are saved and shared, so the output never holds the
token: the page gets that for a ticket, which works once and for a minute.
"""

import base64
import html
import json
import os
import secrets
import time
import urllib.parse
import urllib.request
from typing import Optional

SNAPSHOT_SIDE = 1024
# An older output keeps its picture, unless this tab has the token already. It is far longer than a
# ticket lasts, since the browser's clock may differ from ours.
STALE_SECONDS = 900
SCRIPT = """
(async ({ id, port, base, tail, prefix, staleAt }) => {
  const output = document.getElementById(id);
  const mark = `farglass-live-${port}`;
  if (staleAt && Date.now() > staleAt && !sessionStorage.getItem(mark)) {
    output.querySelector(":scope > p:last-child").textContent = "Run the cell again to go live.";
    return;
  }
  const config = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");
  const proxied = `${config.baseUrl ?? document.body.dataset.baseUrl ?? prefix}proxy/${port}/`;
  const answers = (url, options, isGood) =>
    fetch(`${url}healthz`, { signal: AbortSignal.timeout(3000), ...options })
      .then(isGood, () => false);
  const isOurs = (response) => response.json().then((body) => body.status === "ok", () => false);
  const root = (await answers(proxied, {}, isOurs)) ? proxied
    : (await answers(base, { mode: "no-cors" }, () => true)) ? base : null;
  if (!root) return;
  const frame = Object.assign(document.createElement("iframe"), { src: root + tail });
  Object.assign(frame, { title: "Farglass", allow: "fullscreen" });
  frame.style.cssText = "width: 100%; height: 560px; border: 0";
  output.replaceChildren(frame);
  if (staleAt) sessionStorage.setItem(mark, "yes");
})
"""


def fetch(url: str, token: str, body: Optional[bytes] = None) -> bytes:
    request = urllib.request.Request(url, body, {"Authorization": f"Bearer {token}"})
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(request, timeout=10) as response:
        return bytes(response.read())


def last_frame(base: str, name: str, token: str) -> str:
    try:
        png = fetch(f"{base}api/streams/{name}/frame.png?fit={SNAPSHOT_SIDE}", token)
    except OSError as failure:
        return f"<p>There is no frame to show yet ({html.escape(str(failure))}).</p>"
    picture = base64.b64encode(png).decode()
    return (
        f'<img alt="The last frame" style="max-width: 100%" src="data:image/png;base64,{picture}">'
    )


def ticket_fragment(base: str, token: str) -> str:
    """Without a ticket, the page asks for the token itself."""
    try:
        return f"#ticket={json.loads(fetch(f'{base}api/tickets', token, b''))['ticket']}"
    except OSError:
        return ""


def write_html(address: Optional[str]) -> str:
    if not address:
        return "<p>This stream has not reached a server, or is on a rank that does not publish.</p>"
    url = urllib.parse.urlsplit(address)
    base = url._replace(query="", fragment="").geturl()
    token = url.fragment.removeprefix("token=") or os.environ.get("FARGLASS_TOKEN", "")
    picture = last_frame(base, url.query.removeprefix("stream="), token)
    settings = {
        "id": f"farglass-{secrets.token_hex(8)}",
        "port": url.port,
        "base": base,
        "tail": f"?{url.query}{ticket_fragment(base, token)}",
        "staleAt": (time.time() + STALE_SECONDS) * 1000 if token else None,
        "prefix": os.environ.get("JUPYTERHUB_SERVICE_PREFIX", "/"),
    }
    arguments = json.dumps(settings).replace("<", "\\u003c")
    return (
        f'<div id="{settings["id"]}">{picture}<p>This is not live, because the '
        f"browser cannot reach {html.escape(base)}. Install jupyter-server-proxy beside Jupyter, "
        f"or forward the port with <code>ssh -L {url.port}:localhost:{url.port}</code>, and run "
        f"the cell again.</p></div><script>{SCRIPT}({arguments});</script>"
    )
