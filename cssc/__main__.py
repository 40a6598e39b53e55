from cssc.cli.main import main

main()
