"""examples/deploy/kubernetes.yaml, against a real API server and its controllers. No kubelet runs,
so the server is then started as the pod that they made would start it."""

import json
import os
import subprocess

import numpy as np
import pytest
from conftest import TOOLS, free_port
from e2e.conftest import PATIENCE, ROOT

BIN = TOOLS / "kubernetes" / "bin"


@pytest.fixture
def kubectl(daemon, eventually, tmp_path):
    etcd, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    urls = [f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"]
    urls += [f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}"]
    daemon(BIN / "etcd", *urls, f"--initial-cluster=default={peers}")

    port = free_port()
    subprocess.run(["openssl", "genrsa", "-out", tmp_path / "accounts.key"], check=True)
    (tmp_path / "tokens.csv").write_text("secret,admin,1,system:masters\n")
    daemon(
        BIN / "kube-apiserver",
        *[f"--etcd-servers={etcd}", f"--secure-port={port}", "--bind-address=127.0.0.1"],
        *["--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--cert-dir=."],
        *["--token-auth-file=tokens.csv", "--service-account-issuer=test"],
        *[f"--service-account-{kind}-file=accounts.key" for kind in ["key", "signing-key"]],
    )
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": "secret"}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    }
    (tmp_path / "config").write_text(json.dumps(config))

    def run(command, check=True):
        options = {"cwd": tmp_path, "capture_output": True, "text": True, "timeout": PATIENCE}
        result = subprocess.run(
            [BIN / "kubectl", "--kubeconfig=config", *command.split()], **options
        )
        assert result.returncode == 0 or not check, result.stderr
        return result.stdout

    eventually(lambda: run("get --raw /readyz", check=False) == "ok", PATIENCE)
    daemon(
        BIN / "kube-controller-manager",
        *["--kubeconfig=config", "--secure-port=0", "--leader-elect=false"],
        "--controllers=deployment,replicaset,serviceaccount",
    )
    return run


def variables(container, root):
    """Its paths are moved under `root`."""
    values = {entry["name"]: entry["value"] for entry in container["env"]}
    return {name: f"{root}{text}" if text[0] == "/" else text for name, text in values.items()}


def test_the_manifest_makes_a_pod_that_works(
    kubectl, serve, package, eventually, monkeypatch, tmp_path
):
    strictest = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ["enforce", "warn"]]
    kubectl(f"label namespace default {' '.join(strictest)}")
    kubectl("create secret generic farglass --from-literal=token=0123456789abcdef")
    kubectl(
        f"apply --validate=strict --warnings-as-errors -f {ROOT}/examples/deploy/kubernetes.yaml"
    )

    def get(what):
        return json.loads(kubectl(f"get {what} --output=json"))

    service = get("service farglass")["spec"]
    selector = ",".join(f"{label}={value}" for label, value in service["selector"].items())
    (pod,) = eventually(lambda: get(f"pods --selector={selector}")["items"], PATIENCE)
    container, producer = pod["spec"]["containers"]
    (path,) = get("ingress farglass")["spec"]["rules"][0]["http"]["paths"]
    port = service["ports"][0]
    assert path["backend"]["service"] == {"name": "farglass", "port": {"name": port["name"]}}
    assert port["targetPort"] == container["ports"][0]["name"]
    assert (
        f"FARGLASS_PORT={container['ports'][0]['containerPort']}"
        in (ROOT / "Dockerfile").read_text()
    )

    root = tmp_path / "pod"
    for mount in container["volumeMounts"]:
        (root / mount["mountPath"][1:]).mkdir(parents=True)
    (root / "secret/token").write_text("0123456789abcdef")
    (root / "secret/token").chmod(pod["spec"]["volumes"][0]["secret"]["defaultMode"])
    settings = variables(container, root)
    assert path["path"].startswith(
        settings["FARGLASS_PUBLIC_URL"].removeprefix("https://example.org")
    )
    port = free_port()
    server = serve("--port", port, *container.get("args", []), env=os.environ | settings)
    server.url, server.token = f"http://127.0.0.1:{port}/", "0123456789abcdef"
    for probe in ["startupProbe", "readinessProbe", "livenessProbe"]:
        assert server.get(container[probe]["httpGet"]["path"], token=None).status == 200

    assert producer["volumeMounts"][0] in container["volumeMounts"]
    for name, value in variables(producer, root).items():
        monkeypatch.setenv(name, value)
    field = np.arange(12, dtype="f4").reshape(3, 4)
    with package.Stream("sim") as view:
        view.show(field)
        view.flush()
    np.testing.assert_array_equal(server.frame("sim").squeeze(), field)
