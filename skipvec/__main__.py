"""`python -m skipvec`."""

from skipvec.cli.main import main

main()
