"""Download the larger face sets: `python data_fetch.py london fei`."""

import sys

from facesr_lite.cli import main

if __name__ == "__main__":
    sys.exit(main(["fetch", *sys.argv[1:]]))
