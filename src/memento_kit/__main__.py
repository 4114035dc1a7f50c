from memento_kit.cli.main import main

main()
