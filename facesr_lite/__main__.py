"""``python -m facesr_lite`` is the ``facesr`` command."""

import sys

from .cli import main

if __name__ == "__main__":
    sys.exit(main())
