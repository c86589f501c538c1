from arcomem.cli.main import main

main()
