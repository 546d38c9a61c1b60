"""The page's files, and which of them a browser may keep."""

import gzip
import re

from shaders import LEVEL


def test_only_the_files_of_this_build_may_be_kept(serve, tmp_path):
    (tmp_path / "level.frag").write_text(LEVEL)
    server = serve("level.frag")
    index = server.get("")
    names = re.findall(r'(?:href|src)="([^"]+)"', index.body.decode())
    script = next(name for name in names if name.endswith("page.js"))
    for name in names:
        response = server.get(name, token=False)
        assert response.status == 200 and "immutable" in response.headers["Cache-Control"]

    older = server.get("page-0123abcd/joined/page.js")
    assert older.body == server.get(script).body
    packed = server.get(script, headers={"Accept-Encoding": "br, gzip"})
    assert gzip.decompress(packed.body) == older.body
    for response in (index, older, server.get("main.js"), server.get("api/streams")):
        assert response.headers["Cache-Control"] == "no-store"
    assert server.get(script.replace("joined/page.js", "api/streams")).status == 404
