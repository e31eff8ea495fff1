#!/usr/bin/env python
from blindpanel.cli import main

if __name__ == "__main__":
    main()
