"""The `mcp` package's own client. Run as a script, so that any Python's version of it can be tried."""

import asyncio
import json
import os
import subprocess
import sys


def converse(server, calls, python=sys.executable):
    """Start the command `server`, make the calls, and return its tools and each (is an error, text)."""
    asked = json.dumps([[str(part) for part in server], calls])
    done = subprocess.run([python, "-P", __file__], input=asked, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    tools, results = json.loads(done.stdout)
    return tools, [(result.get("isError", False), result["content"][0]["text"]) for result in results]


async def _main(server, calls):
    from mcp import ClientSession, StdioServerParameters
    from mcp.client.stdio import stdio_client

    started = StdioServerParameters(command=server[0], args=server[1:], env=dict(os.environ))
    async with stdio_client(started) as streams, ClientSession(*streams) as session:
        await session.initialize()
        tools = (await session.list_tools()).tools
        results = [await session.call_tool(name, arguments) for name, arguments in calls]
    print(
        json.dumps(
            [[item.model_dump(mode="json", by_alias=True) for item in each] for each in (tools, results)]
        )
    )


if __name__ == "__main__":
    asyncio.run(_main(*json.load(sys.stdin)))
