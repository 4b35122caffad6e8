from gec.cli import main

main()
