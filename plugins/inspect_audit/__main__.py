import sys

from inspect_audit._cli import main

sys.exit(main())
