from spkrsel.cli import main

main()
