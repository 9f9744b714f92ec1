from tagwright.cli import main

main()
