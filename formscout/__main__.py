from formscout.cli import main

main()
