from graphscreen.cli import main

main()
