"""`python -m demo_trainer`, which a launcher can start."""

from .cli.main import main

if __name__ == "__main__":
    main()
