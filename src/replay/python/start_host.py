"""The command that the runner starts: `python start_host.py`."""

from samerun_host.server import serve

if __name__ == "__main__":
    serve()
