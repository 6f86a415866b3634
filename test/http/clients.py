"""One tool for each HTTP client. Run as a program, it makes the calls that it is given."""

import asyncio
import json
import ssl
import sys
import urllib.request
from pathlib import Path

import aiohttp
import httpx
import requests

CERTIFICATE = str(Path(__file__).parent / "cert.pem")
TRUST = ssl.create_default_context(cafile=CERTIFICATE)


async def with_urllib(method, url, body, timeout):
    request = urllib.request.Request(url, body, method=method)
    with urllib.request.urlopen(request, context=TRUST, timeout=timeout) as response:
        # It does not decompress, and no two compressors give the same bytes.
        encoding = response.headers["content-encoding"]
        return response.status, response.url, encoding or response.read()


async def with_requests(method, url, body, timeout):
    response = requests.request(method, url, data=body, verify=CERTIFICATE, stream=True, timeout=timeout)
    return response.status_code, response.url, b"".join(response.iter_content(None))


async def with_httpx(method, url, body, timeout):
    with httpx.Client(verify=TRUST, follow_redirects=True, timeout=timeout) as client:
        response = client.request(method, url, content=body)
    return response.status_code, response.url, response.content


async def with_async_httpx(method, url, body, timeout):
    async with httpx.AsyncClient(verify=TRUST, follow_redirects=True, timeout=timeout) as client:
        response = await client.request(method, url, content=body)
    return response.status_code, response.url, response.content


async def with_aiohttp(method, url, body, timeout):
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(timeout)) as session:
        secure = {"ssl": TRUST} if url.startswith("https") else {}
        async with session.request(method, url, data=body, **secure) as response:
            return response.status, response.url, await response.read()


class Environment:
    async def call(self, tool, arguments):
        body = bytes.fromhex(arguments["hex"]) if "hex" in arguments else None
        client = globals()[f"with_{tool}"]
        try:
            status, url, content = await client(
                arguments.get("method", "GET"), arguments["url"], body, arguments.get("timeout", 30)
            )
        except Exception as error:
            return f"{type(error).__name__}: {error}".split(" at 0x")[0]
        return f"{status} {url} {content!r}"


if __name__ == "__main__":
    runs = json.loads(sys.argv[1])
    for calls in runs.values():
        for call in calls:
            call.append(asyncio.run(Environment().call(*call)))
    print(json.dumps(runs))
