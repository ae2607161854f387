import sys

from ix.cli import main

sys.exit(main())
