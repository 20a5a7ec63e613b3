"""Creates template.yaml in ministack, an AWS emulator, on loopback.

Each function runs its program from this machine, and not from an image. Prints a line of JSON
that describes the stack, and runs until it is interrupted or its input closes. Nothing is kept.
"""

import argparse
import contextlib
import io
import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import boto3
from samtranslator.yaml_helper import yaml_parse

STACK = "xldiff"


def isolate(home: Path, port: int) -> None:
    """Leaves this process, and so the emulator and the functions, no way to a real account."""
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(
        PATH=path,
        HOME="/nonexistent",
        TMPDIR=str(home),
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{port}",
        AWS_ACCESS_KEY_ID="test",
        AWS_SECRET_ACCESS_KEY="test",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        SAM_CLI_TELEMETRY="0",
        BIND_HOST="127.0.0.1",
        GATEWAY_PORT=str(port),
        SFTP_ENABLED="0",
        IOT_MTLS_ENABLED="0",
        # Or it would look for containers to clear away in this machine's Docker.
        DOCKER_HOST=f"unix://{home}/no-docker",
    )


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def emulator(home: Path, port: int) -> Iterator[None]:
    log = home / "emulator.log"
    with log.open("w") as out:
        command = [sys.executable, "-m", "ministack"]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=out, start_new_session=True)
    try:
        while process.poll() is None:
            with contextlib.suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        else:
            sys.exit(f"The emulator did not start:\n{log.read_text()}")
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def bootstrap(program: Path, home: Path) -> bytes:
    """Each instance gets a /tmp of its own, as on Lambda."""
    script = (
        "#!/bin/sh\n"
        f"export TMPDIR=$(mktemp -d) && exec {shlex.quote(str(program))} 2>>{shlex.quote(str(home))}/functions.log\n"
    )
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as package:
        package.writestr("bootstrap", script)
    return archive.getvalue()


def local_template(programs: Path, home: Path, parameters: dict[str, str]) -> str:
    template = yaml_parse(Path(__file__).with_name("template.yaml").read_text())
    s3 = boto3.client("s3")
    s3.create_bucket(Bucket="code")
    for resource in template["Resources"].values():
        if resource["Type"] == "AWS::Serverless::Function":
            name = "xldiff-" + resource.pop("Metadata")["DockerBuildTarget"]
            s3.put_object(Bucket="code", Key=name, Body=bootstrap(programs / name, home))
            resource["Properties"].update(
                PackageType="Zip", Runtime="provided.al2023", Handler="bootstrap", CodeUri=f"s3://code/{name}"
            )
    # CloudFormation turns a parameter's text into a number where one is needed, and ministack does not.
    workers = parameters.get("WorkerConcurrency", template["Parameters"]["WorkerConcurrency"]["Default"])
    template["Resources"]["WorkerSource"]["Properties"]["ScalingConfig"]["MaximumConcurrency"] = int(workers)
    return json.dumps(template)


def create_stack(template: str, parameters: dict[str, str]) -> dict[str, str]:
    """Returns the id of each resource."""
    cloudformation = boto3.client("cloudformation")
    cloudformation.create_stack(
        StackName=STACK,
        TemplateBody=template,
        Parameters=[{"ParameterKey": key, "ParameterValue": value} for key, value in parameters.items()],
        Capabilities=["CAPABILITY_IAM", "CAPABILITY_AUTO_EXPAND"],
    )
    while (status := cloudformation.describe_stacks(StackName=STACK)["Stacks"][0]["StackStatus"]).endswith("PROGRESS"):
        time.sleep(0.1)
    if status != "CREATE_COMPLETE":
        events = cloudformation.describe_stack_events(StackName=STACK)["StackEvents"]
        sys.exit("\n".join(str(event) for event in events if "FAILED" in event["ResourceStatus"]))
    resources = cloudformation.describe_stack_resources(StackName=STACK)["StackResources"]
    return {resource["LogicalResourceId"]: resource["PhysicalResourceId"] for resource in resources}


def start(programs: Path, home: Path, given: dict[str, str]) -> dict[str, Any]:
    secrets = boto3.client("secretsmanager")
    tokens = given.pop("API_TOKENS", uuid.uuid4().hex)
    api_secret = {"API_TOKENS": tokens, "USERS": given.pop("USERS", "")}
    worker_secret = {name: given.pop(name) for name in list(given) if name.isupper()}
    parameters = {
        "SnapshotRepoUrl": str(home / "snapshots.git"),
        "WorkerSecretArn": secrets.create_secret(Name="worker", SecretString=json.dumps(worker_secret))["ARN"],
        **given,
    }
    resources = create_stack(local_template(programs, home, parameters), parameters)
    if "ApiSecret" in resources:
        secrets.put_secret_value(SecretId=resources["ApiSecret"], SecretString=json.dumps(api_secret))
    endpoint = os.environ["AWS_ENDPOINT_URL"]
    return {
        "url": f"{endpoint}/_aws/execute-api/{resources['Api']}/%24default",
        "token": tokens.split(",")[0] if "ApiSecret" in resources else None,
        "repo": parameters["SnapshotRepoUrl"],
        "log": str(home / "functions.log"),
        "endpoint": endpoint,
        "resources": resources,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the folder that holds xldiff-api and the others")
    parser.add_argument(
        "settings",
        nargs="*",
        metavar="NAME=VALUE",
        help="a parameter of the template or, in capitals, a secret; {home} stands for the temporary folder",
    )
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), tempfile.TemporaryDirectory(prefix="xldiff-aws-") as folder:
        home, port = Path(folder), free_port()
        given = dict(setting.replace("{home}", folder).split("=", 1) for setting in args.settings)
        isolate(home, port)
        with emulator(home, port):
            stack = start(args.programs.resolve(), home, given)
            print(json.dumps(stack), flush=True)
            if sys.stdin.isatty():
                print(f"\nexport XLDIFF_SERVER={stack['url']} XLDIFF_TOKEN={stack['token'] or ''}", file=sys.stderr)
            sys.stdin.read()


if __name__ == "__main__":
    main()
