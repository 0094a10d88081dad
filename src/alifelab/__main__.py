from alifelab.cli import main

main()
